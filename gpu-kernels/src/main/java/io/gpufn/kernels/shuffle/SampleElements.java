package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;
import java.util.stream.IntStream;

/** As {@link ShuffleSample}, but the first argument is a list and its elements are returned. */
public record SampleElements(ShuffleSample positions) implements Kernel {
  private static final CudaFunction SIZES = new CudaFunction("shuffle", "list_sizes");
  private static final CudaFunction ADD_STARTS = new CudaFunction("shuffle", "add_list_starts");

  @Override
  public Column run(Column... arguments) {
    Column lists = arguments[0];
    int[] sizes = IntStream.range(0, lists.size()).map(lists::length).toArray();
    Column[] sized = arguments.clone();
    sized[0] = Column.flat(Kind.INT, sizes.length, sizes, lists.nulls());
    Column drawn = positions.run(sized);
    int[] taken = new int[drawn.elements().size()];
    for (int row = 0; row < lists.size(); row++) {
      for (int i = drawn.start(row); i < drawn.end(row); i++) {
        taken[i] = lists.start(row) + (int) drawn.elements().bits(i);
      }
    }
    return drawn.mapInner(1, unused -> lists.elements().take(taken, taken.length));
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    DeviceColumn lists = arguments[0];
    int rows = lists.size();
    long sizes = DeviceColumns.lengths(scope, rows);
    scope.forEach(SIZES, rows, lists, sizes);
    DeviceColumn[] sized = arguments.clone();
    sized[0] = new DeviceColumn(Kind.INT, rows, sizes, lists.validity(), 0, List.of());
    DeviceColumn drawn = positions.launch(scope, sized);
    DeviceColumn taken = drawn.elements();
    scope.forEach(ADD_STARTS, taken.size(), lists, drawn.offsets(), taken.data());
    return DeviceColumn.list(
        rows,
        drawn.validity(),
        drawn.offsets(),
        DeviceColumns.take(scope, lists.elements(), taken));
  }
}
