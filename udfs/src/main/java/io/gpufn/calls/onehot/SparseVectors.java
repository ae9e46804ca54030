package io.gpufn.calls.onehot;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.rows.ByClass;
import io.gpufn.rows.RowForm;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/**
 * The struct behind a sparse ML vector for each value, at any nesting.
 *
 * @param index gives the values' {@link ClassIndex}
 */
record SparseVectors(Operation index, Classes classes) implements Operation, ByClass.Source {
  private static final int INDICES_FIELD = 2;

  @Override
  public Kernel kernel(Supplier<Table> table) {
    Kernel indices = index.kernel(table);
    int width = classes.width(table);
    return (HostKernel)
        x -> indices.run(x).mapInner(x[0].nesting(), inner -> vectors(inner, width));
  }

  /** Vectors differ in one int, and Spark copies a flat row in one piece. */
  @Override
  public ByClass.Results results(Supplier<Table> table, Layout layout) {
    Column first = vectors(Column.flat(Kind.INT, 1, new int[1], null), classes.width(table));
    UnsafeRow model =
        UnsafeProjection.create((StructType) layout.type())
            .apply((InternalRow) layout.value(first, 0));
    return new ByClass.Results(
        classes,
        model.getSizeInBytes(),
        hot -> {
          if (hot == ClassIndex.NO_CLASS) {
            return RowForm.DECLINED;
          }
          UnsafeRow vector = model.copy();
          vector.getArray(INDICES_FIELD).setInt(0, hot);
          return vector;
        });
  }

  private static Column vectors(Column indices, int width) {
    int rows = indices.size();
    int[] sizes = new int[rows];
    int[] offsets = new int[rows + 1];
    int[] hot = new int[rows];
    double[] ones = new double[rows];
    int count = 0;
    for (int row = 0; row < rows; row++) {
      sizes[row] = width;
      if (!indices.isNull(row) && indices.bits(row) != ClassIndex.NO_CLASS) {
        hot[count] = (int) indices.bits(row);
        ones[count++] = 1;
      }
      offsets[row + 1] = count;
    }
    // A type of 0 says "sparse".
    return Column.struct(
        indices.nulls(),
        Column.flat(Kind.BYTE, rows, new byte[rows], null),
        Column.flat(Kind.INT, rows, sizes, null),
        Column.list(rows, offsets, null, Column.flat(Kind.INT, count, hot, null)),
        Column.list(rows, offsets, null, Column.flat(Kind.DOUBLE, count, ones, null)));
  }
}
