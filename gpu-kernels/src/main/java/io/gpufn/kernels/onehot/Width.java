package io.gpufn.kernels.onehot;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The length that {@link Densify} would give each flat {@link ClassIndex}; NULL for NULL. */
public record Width(Classes classes) implements Operation {
  @Override
  public Kernel kernel(Supplier<Table> table) {
    int width = classes.width(table);
    return new Kernel() {
      @Override
      public Column run(Column... indices) {
        int[] widths = new int[indices[0].size()];
        Arrays.fill(widths, width);
        return Column.flat(Kind.INT, widths.length, widths, indices[0].nulls());
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... indices) {
        int rows = indices[0].size();
        long widths = scope.allocateInts(rows, width);
        return new DeviceColumn(
            Kind.INT, rows, widths, DeviceColumns.copyValidity(scope, indices[0]), 0, List.of());
      }
    };
  }
}
