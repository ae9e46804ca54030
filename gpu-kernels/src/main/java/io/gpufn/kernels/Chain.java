package io.gpufn.kernels;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;

/** Feeds one operation's result to another; on a GPU it stays on the device in between. */
public record Chain(Operation first, Operation second) implements Operation {
  @Override
  public Batching batching() {
    return Collections.min(List.of(first.batching(), second.batching()));
  }

  @Override
  public Kernel kernel(Supplier<Table> table) {
    Kernel inner = first.kernel(table);
    Kernel outer = second.kernel(table);
    return new Kernel() {
      @Override
      public Column run(Column... arguments) {
        return outer.run(inner.run(arguments));
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
        return outer.launch(scope, inner.launch(scope, arguments));
      }
    };
  }
}
