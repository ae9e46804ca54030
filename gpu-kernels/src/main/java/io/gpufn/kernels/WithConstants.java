package io.gpufn.kernels;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Take;
import java.util.List;
import java.util.stream.Stream;

/** An operation whose last arguments are the same in every row, and given as one-row columns. */
public record WithConstants(Kernel inner, List<Column> constants) implements Kernel {
  @Override
  public Column run(Column... arguments) {
    int[] first = new int[arguments[0].size()];
    Stream<Column> repeated = constants.stream().map(each -> each.take(first, first.length));
    return inner.run(Stream.concat(Stream.of(arguments), repeated).toArray(Column[]::new));
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    int rows = arguments[0].size();
    DeviceColumn first =
        new DeviceColumn(Kind.BYTE, rows, scope.allocateFilled(rows, 0), 0, 0, List.of());
    Stream<DeviceColumn> repeated =
        constants.stream().map(each -> Take.rows(scope, DeviceColumns.upload(scope, each), first));
    return inner.launch(
        scope, Stream.concat(Stream.of(arguments), repeated).toArray(DeviceColumn[]::new));
  }
}
