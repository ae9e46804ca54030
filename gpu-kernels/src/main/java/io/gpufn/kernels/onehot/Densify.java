package io.gpufn.kernels.onehot;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Offsets;
import java.util.List;
import java.util.function.Supplier;

/** Expands each {@link ClassIndex}, at any nesting, to a list of floats with at most one 1. */
public record Densify(Classes classes) implements Operation {
  private static final CudaFunction OFFSETS = new CudaFunction("onehot", "dense_offsets");
  private static final CudaFunction SET_ONES = new CudaFunction("onehot", "dense_set_ones");

  @Override
  public Kernel kernel(Supplier<Table> table) {
    int width = classes.width(table);
    return new Kernel() {
      @Override
      public Column run(Column... indices) {
        Limits.requireBatchFits("x", indices[0], (long) width * Float.BYTES);
        return indices[0].mapInner(indices[0].nesting(), inner -> expand(inner, width));
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... indices) {
        Limits.requireRowsFit(scope, indices[0], (long) width * Float.BYTES);
        return DeviceColumns.mapInner(
            scope, indices[0], indices[0].nesting(), inner -> expand(scope, inner, width));
      }
    };
  }

  private static Column expand(Column indices, int width) {
    int rows = indices.size();
    int[] offsets = new int[rows + 1];
    for (int row = 0; row < rows; row++) {
      offsets[row + 1] = Math.addExact(offsets[row], indices.isNull(row) ? 0 : width);
    }
    float[] values = new float[offsets[rows]];
    for (int row = 0; row < rows; row++) {
      if (!indices.isNull(row) && indices.bits(row) != ClassIndex.NO_CLASS) {
        values[offsets[row] + (int) indices.bits(row)] = 1;
      }
    }
    return Column.list(
        rows, offsets, indices.nulls(), Column.flat(Kind.FLOAT, values.length, values, null));
  }

  private static DeviceColumn expand(DeviceScope scope, DeviceColumn indices, int width) {
    int rows = indices.size();
    Offsets offsets = Offsets.write(scope, OFFSETS, rows, Float.BYTES, indices, width);
    long values = scope.allocateFilled((long) offsets.total() * Float.BYTES, 0);
    scope.forEach(SET_ONES, rows, indices, offsets.address(), values);
    return DeviceColumn.list(
        rows,
        DeviceColumns.copyValidity(scope, indices),
        offsets.address(),
        new DeviceColumn(Kind.FLOAT, offsets.total(), values, 0, 0, List.of()));
  }
}
