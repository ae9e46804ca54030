package io.gpufn.kernels;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A pure function from columns to a column, written once for the JVM and once for a GPU. All
 * arguments and the result have the same number of rows. Kernels are thread-safe.
 */
public interface Kernel extends Operation {
  /**
   * Runs on the JVM.
   *
   * @throws InvalidInputException for a value that the function refuses
   */
  Column run(Column... arguments);

  /**
   * Runs on the GPU. The result shares no memory with the arguments.
   *
   * @throws DeviceDeclinedException when {@link #run} has to take the batch, to name a bad value
   */
  DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments);

  /** As {@link #launch}, but by copying the arguments to the JVM and the result back. */
  default DeviceColumn launchViaHost(DeviceScope scope, DeviceColumn... arguments) {
    Column[] copies =
        Stream.of(arguments)
            .map(each -> DeviceColumns.download(scope, each))
            .toArray(Column[]::new);
    return DeviceColumns.upload(scope, run(copies));
  }

  /** Whether a GPU beats the JVM on this many rows even though they cross PCIe twice. */
  default boolean paysForCopies(int rows) {
    return false;
  }

  @Override
  default Kernel kernel(Supplier<Table> table) {
    return this;
  }
}
