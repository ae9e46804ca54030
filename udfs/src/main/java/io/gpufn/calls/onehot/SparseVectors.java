package io.gpufn.calls.onehot;

import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import java.util.function.Supplier;

/** Turns each {@link ClassIndex}, at any nesting, into the struct behind a sparse ML vector. */
record SparseVectors(Classes classes) implements Operation {
  @Override
  public Kernel kernel(Supplier<Table> table) {
    int width = classes.width(table);
    return (HostKernel)
        indices -> indices[0].mapInner(indices[0].nesting(), inner -> vectors(inner, width));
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
