package io.gpufn.kernels.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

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
    Column expected = kernel.run(arguments);
    assertSame(run(kernel, arguments), expected, "result");
    assertSame(runAsCudf(kernel, arguments), expected, "result on cuDF's layout");
    for (int[] rows : new int[][] {{}, {-1, -1, -1}}) {
      Column[] degenerate =
          Stream.of(arguments).map(each -> each.take(rows, rows.length)).toArray(Column[]::new);
      assertThat(runAsCudf(kernel, degenerate).toList()).isEqualTo(kernel.run(degenerate).toList());
    }
  }

  /** Compares without boxing, and names the first difference. All NaNs count as the same. */
  public static void assertSame(Column actual, Column expected, String what) {
    assertThat(actual.kind()).as(what).isEqualTo(expected.kind());
    assertThat(actual.size()).as(what).isEqualTo(expected.size());
    for (int row = 0; row < expected.size(); row++) {
      if (!sameAtTop(actual, expected, row)) {
        fail(
            "%s, row %d: %.200s, not %.200s",
            what, row, actual.slice(row, row + 1), expected.slice(row, row + 1));
      }
    }
    for (int i = 0; i < expected.childCount(); i++) {
      assertSame(actual.child(i), expected.child(i), what + ", child " + i);
    }
  }

  private static boolean sameAtTop(Column a, Column b, int row) {
    if (a.isNull(row) || b.isNull(row)) {
      return a.isNull(row) == b.isNull(row);
    }
    return switch (a.kind()) {
      case STRUCT -> true;
      case LIST -> a.length(row) == b.length(row);
      case BYTES -> a.same(row, b, row);
      case FLOAT, DOUBLE -> Double.compare(a.number(row), b.number(row)) == 0;
      default -> a.bits(row) == b.bits(row);
    };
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
