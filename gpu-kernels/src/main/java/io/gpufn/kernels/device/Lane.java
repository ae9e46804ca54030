package io.gpufn.kernels.device;

import static io.gpufn.kernels.device.DeviceException.check;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import jcuda.driver.CUstream;
import jcuda.driver.CUstream_flags;
import jcuda.driver.JCudaDriver;

/** What one batch at a time uses and the next reuses: a stream, pinned memory, device buffers. */
final class Lane implements DeviceAllocator, AutoCloseable {
  private static final long MAX_SPARE_BYTES = 256 << 20;

  private final Device device;
  private final CUstream stream = new CUstream();
  private final Staging staging;

  /** Freed buffers by size. The driver's own calls are slow and stall every stream. */
  private final Map<Long, Deque<DeviceBuffer>> spare = new HashMap<>();

  private long spareBytes;

  Lane(Device device) {
    this.device = device;
    staging = new Staging();
    device.countPinned(Staging.BYTES);
    check(
        JCudaDriver.cuStreamCreate(stream, CUstream_flags.CU_STREAM_NON_BLOCKING), "make a stream");
  }

  CUstream stream() {
    return stream;
  }

  Staging staging() {
    return staging;
  }

  @Override
  public DeviceBuffer allocate(long bytes) {
    // Four sizes per doubling, so that similar batches find each other's buffers.
    long step = Math.max(256, Long.highestOneBit(bytes) / 4);
    long size = (bytes + step - 1) / step * step;
    Deque<DeviceBuffer> sameSize = spare.computeIfAbsent(size, _ -> new ArrayDeque<>());
    if (!sameSize.isEmpty()) {
      spareBytes -= size;
    }
    DeviceBuffer buffer = sameSize.isEmpty() ? device.allocate(size) : sameSize.pop();
    return new DeviceBuffer() {
      @Override
      public long address() {
        return buffer.address();
      }

      @Override
      public void close() {
        sameSize.push(buffer);
        spareBytes += size;
        if (spareBytes > MAX_SPARE_BYTES) {
          freeSpare();
        }
      }
    };
  }

  private void freeSpare() {
    for (Deque<DeviceBuffer> buffers : spare.values()) {
      buffers.forEach(DeviceBuffer::close);
      buffers.clear();
    }
    spareBytes = 0;
  }

  @Override
  public void close() {
    freeSpare();
    JCudaDriver.cuStreamDestroy(stream);
    staging.close();
    device.countPinned(-Staging.BYTES);
  }
}
