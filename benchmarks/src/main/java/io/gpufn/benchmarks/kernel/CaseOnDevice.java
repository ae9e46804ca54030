package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.device.Device;
import io.gpufn.kernels.device.DeviceBuffer;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Devices;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A case whose arguments and table are on the GPU. It runs as under the RAPIDS Accelerator: on the
 * thread's default stream, with a pool that makes allocation all but free.
 */
final class CaseOnDevice {
  private final Device.Lease lease;
  private final Kernel kernel;
  private final DeviceColumn[] arguments;
  private long free;

  private CaseOnDevice(Device.Lease lease, DeviceScope owner, CudaCases.Case work) {
    this.lease = lease;
    kernel = work.kernel();
    arguments =
        Stream.of(work.arguments())
            .map(each -> DeviceColumns.upload(owner, each))
            .toArray(DeviceColumn[]::new);
    free = owner.allocate(3 * work.bytes() + (64 << 20));
    owner.synchronize();
    // A table is uploaded by the first run, and keeps its part of the pool.
    lease.runAsGuest(this::allocate, scope -> kernel.launch(scope, arguments));
  }

  /** Puts the case on the GPU for as long as {@code use} takes. */
  static <T> T with(CudaCases.Case work, Function<CaseOnDevice, T> use) {
    try (Device.Lease lease = Devices.get(0).lease()) {
      return lease.run(Long.MAX_VALUE, owner -> use.apply(new CaseOnDevice(lease, owner, work)));
    } finally {
      Devices.evictAll();
    }
  }

  /** Launches the kernel, and calls {@code then} without waiting for what is still queued. */
  <T> T run(BiFunction<DeviceScope, DeviceColumn, T> then) {
    long start = free;
    T result =
        lease.runAsGuest(
            this::allocate, scope -> then.apply(scope, kernel.launch(scope, arguments)));
    free = start;
    return result;
  }

  private DeviceBuffer allocate(long bytes) {
    Pooled buffer = new Pooled(free);
    free += Math.ceilDiv(bytes, 256) * 256;
    return buffer;
  }

  private record Pooled(long address) implements DeviceBuffer {
    @Override
    public void close() {}
  }
}
