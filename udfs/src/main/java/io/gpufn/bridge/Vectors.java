package io.gpufn.bridge;

import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.jspecify.annotations.Nullable;

/** Copies Spark's own vectors in bulk, where their layout allows. */
final class Vectors {
  private Vectors() {}

  /** The first rows as a column; null if they must be read one at a time. */
  static @Nullable Column inBulk(Layout layout, WritableColumnVector vector, int rows) {
    if (vector.isAllNull()) {
      return null;
    }
    ColumnarArray values = new ColumnarArray(vector, 0, rows);
    BitSet nulls = vector.hasNull() ? FlatArrays.nulls(values, rows) : null;
    if (layout.isNumber()
        || (layout.type() instanceof DecimalType && layout.kind().isFixedWidth())) {
      return Column.flat(layout.kind(), rows, FlatArrays.numbers(layout.kind(), values), nulls);
    } else if (layout.kind() == Kind.BYTES) {
      return layout.type() instanceof DecimalType
          ? wideDecimals(vector, rows)
          : bytes(vector, rows, nulls);
    } else if (layout.kind() == Kind.STRUCT && nulls == null) {
      return Column.rows(
          rows,
          IntStream.range(0, ((StructType) layout.type()).size())
              .mapToObj(i -> layout.child(i).column(vector.getChild(i), rows))
              .toList());
    }
    return null;
  }

  /** Possible if the values lie end to end, as a file reader leaves them. */
  private static @Nullable Column bytes(
      WritableColumnVector vector, int rows, @Nullable BitSet nulls) {
    if (vector.hasDictionary()) {
      return null;
    }
    int[] offsets = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      int length = nulls != null && nulls.get(row) ? 0 : vector.getArrayLength(row);
      if (length > 0 && vector.getArrayOffset(row) != offsets[row]) {
        return null;
      }
      offsets[row + 1] = offsets[row] + length;
    }
    Limits.requireSmallBatch(offsets[rows], rows);
    return new Column(
        Kind.BYTES, rows, vector.arrayData().getBytes(0, offsets[rows]), nulls, offsets);
  }

  private static Column wideDecimals(WritableColumnVector vector, int rows) {
    ColumnBuilder values = new ColumnBuilder(Kind.BYTES, rows);
    for (int row = 0; row < rows; row++) {
      if (vector.isNullAt(row)) {
        values.appendNull();
        continue;
      }
      WideDecimals.append(values, vector.getBinary(row));
    }
    return values.build();
  }
}
