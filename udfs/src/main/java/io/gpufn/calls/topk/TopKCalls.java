package io.gpufn.calls.topk;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.bridge.ValueRanks;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.topk.TopK;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** The calls of the array form of {@code approx_topk}, and of {@code approx_topk_size}. */
public final class TopKCalls {
  public static final String TOP_K = "approx_topk";
  public static final String SIZE = "approx_topk_size";
  public static final float DEFAULT_RECALL = 0.95f;

  public static final DataType SIZE_TYPE =
      new StructType()
          .add("size", DataTypes.LongType, false)
          .add("log2_reduction", DataTypes.IntegerType, false);

  private TopKCalls() {}

  public static Call topK(TopK topK, ArrayType scores) {
    DataType score = scores.elementType();
    StructType winner =
        new StructType().add("value", score, false).add("index", DataTypes.IntegerType, false);
    boolean ranked = !Types.isFixedWidth(score);
    Operation operation = ranked ? new ByRank(topK, new ValueRanks(score)) : topK;
    return Call.of(TOP_K, operation, DataTypes.createArrayType(winner, false), scores)
        .jvmOnlyIf(ranked, "the scores are not of fixed width");
  }

  /** Selects by rank, then puts the scores themselves back. */
  record ByRank(TopK topK, ValueRanks ranks) implements HostKernel {
    @Override
    public Column run(Column... arguments) {
      Column rows = arguments[0];
      Column best = topK.run(ranks.run(rows));
      Column indices = best.elements().child(1);
      int[] positions = new int[indices.size()];
      for (int row = 0; row < rows.size(); row++) {
        for (int i = best.start(row); i < best.end(row); i++) {
          positions[i] = rows.start(row) + (int) indices.bits(i);
        }
      }
      Column values = rows.elements().take(positions, positions.length);
      return best.mapInner(1, _ -> Column.struct(null, values, indices));
    }
  }
}
