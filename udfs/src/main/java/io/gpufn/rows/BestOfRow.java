package io.gpufn.rows;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.topk.TopK;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * {@code approx_topk} of an array, written straight into Spark's flat form of an array of structs.
 */
record BestOfRow(TopK topK, Layout layout) implements RowForm {
  /** A word of null bits, then the value and the index. */
  private static final int STRUCT_BYTES = 3 * Long.BYTES;

  static boolean suits(Layout scores) {
    return scores.isNumber() && scores.kind().width() >= Integer.BYTES;
  }

  @Override
  public @Nullable Object apply(@Nullable Object[] values) {
    if (values[0] == null) {
      return null;
    }
    Column scores = layout.column((ArrayData) values[0]);
    int[] winners = topK.winners(scores, 0, scores.size());
    // Each element is a word that locates its struct; the structs follow those words.
    UnsafeArrayData best =
        UnsafeArrayData.createFreshArray(winners.length, Long.BYTES + STRUCT_BYTES);
    long offset =
        UnsafeArrayData.calculateHeaderPortionInBytes(winners.length)
            + (long) Long.BYTES * winners.length;
    for (int i = 0; i < winners.length; i++, offset += STRUCT_BYTES) {
      best.setLong(i, offset << Integer.SIZE | STRUCT_BYTES);
      long value = best.getBaseOffset() + offset + Long.BYTES;
      if (scores.kind().width() == Long.BYTES) {
        Platform.putLong(best.getBaseObject(), value, scores.bits(winners[i]));
      } else {
        Platform.putInt(best.getBaseObject(), value, (int) scores.bits(winners[i]));
      }
      Platform.putInt(best.getBaseObject(), value + Long.BYTES, winners[i]);
    }
    return best;
  }
}
