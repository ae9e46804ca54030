package io.gpufn.kernels.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.device.Device;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Devices;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs kernels on device 0, on our own buffers and on buffers laid out as cuDF may lay them out.
 */
public final class Gpu {
  private Gpu() {}

  public static <T> T inScope(Function<DeviceScope, T> work) {
    try (Device.Lease lease = Devices.get(0).lease()) {
      return lease.run(Long.MAX_VALUE, work);
    }
  }

  public static Column run(Kernel kernel, Column... arguments) {
    return inScope(scope -> scope.roundTrip(kernel, arguments));
  }

  /** Checks both layouts, and also a batch with no rows and one with only NULLs. */
  public static void assertSameAsJvm(Kernel kernel, Column... arguments) {
    List<Object> expected = kernel.run(arguments).toList();
    assertThat(run(kernel, arguments).toList()).isEqualTo(expected);
    assertThat(runAsCudf(kernel, arguments).toList()).isEqualTo(expected);
    for (int[] rows : new int[][] {{}, {-1, -1, -1}}) {
      Column[] degenerate =
          Stream.of(arguments).map(each -> each.take(rows, rows.length)).toArray(Column[]::new);
      assertThat(runAsCudf(kernel, degenerate).toList()).isEqualTo(kernel.run(degenerate).toList());
    }
  }

  private static Column runAsCudf(Kernel kernel, Column... arguments) {
    return inScope(scope -> {
      DeviceColumn[] views =
          Stream.of(arguments).map(each -> asCudf(scope, each)).toArray(DeviceColumn[]::new);
      return DeviceColumns.download(scope, kernel.launch(scope, views));
    });
  }

  /** No buffers for no rows, a first offset above zero, and garbage under NULLs. */
  private static DeviceColumn asCudf(DeviceScope scope, Column column) {
    if (column.size() == 0) {
      List<DeviceColumn> children =
          IntStream.range(0, column.childCount())
              .mapToObj(i -> asCudf(scope, column.child(i)))
              .toList();
      return new DeviceColumn(column.kind(), 0, 0, 0, 0, children);
    }
    int[] rows = IntStream.range(0, column.size()).toArray();
    Column copy = column.take(rows, rows.length);
    if (column.kind().isFixedWidth()) {
      IntStream.of(rows)
          .filter(copy::isNull)
          .forEach(row -> copy.kind().set(copy.data(), row, 0x7777_7777_7777_7777L));
      return DeviceColumns.upload(scope, copy);
    }
    DeviceColumn twice = DeviceColumns.upload(scope, ColumnBuilder.concat(List.of(copy, copy)));
    long validity = DeviceColumns.upload(scope, copy).validity();
    return new DeviceColumn(
        column.kind(),
        column.size(),
        twice.data(),
        validity,
        twice.offsets() + 4L * column.size(),
        twice.children());
  }
}
