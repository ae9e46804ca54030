package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Take;
import java.util.stream.IntStream;

/** As {@link ShuffleSample}, but the first argument is a list and its elements are returned. */
public record SampleElements(ShuffleSample positions) implements Kernel {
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
    return drawn.mapInner(1, _ -> lists.elements().take(taken, taken.length));
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    DeviceColumn drawn = positions.launch(scope, arguments);
    DeviceColumn taken = Take.rows(scope, arguments[0].elements(), drawn.elements());
    return DeviceColumn.list(drawn.size(), drawn.validity(), drawn.offsets(), taken);
  }
}
