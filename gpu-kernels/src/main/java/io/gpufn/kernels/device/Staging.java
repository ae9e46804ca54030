package io.gpufn.kernels.device;

import static io.gpufn.kernels.device.DeviceException.check;

import io.gpufn.kernels.column.Kind;
import java.lang.foreign.MemorySegment;
import jcuda.Pointer;
import jcuda.driver.CUevent;
import jcuda.driver.CUevent_flags;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;

/**
 * Copies between the heap and the device through two pinned halves: the CPU fills or drains one
 * while the other crosses PCIe.
 */
final class Staging implements AutoCloseable {
  static final int BYTES = 4 << 20;
  private static final int HALF = BYTES / 2;

  private final Pointer pinned = new Pointer();
  private final CUevent[] copied = {new CUevent(), new CUevent()};
  private final MemorySegment memory;
  private int half;

  Staging() {
    check(JCudaDriver.cuMemHostAlloc(pinned, BYTES, 0), "pin host memory");
    memory = MemorySegment.ofBuffer(pinned.getByteBuffer(0, BYTES));
    for (CUevent event : copied) {
      check(
          JCudaDriver.cuEventCreate(event, CUevent_flags.CU_EVENT_DISABLE_TIMING), "make an event");
    }
  }

  /** Queues a copy of {@code count} items. The array is free for reuse on return. */
  void upload(Kind kind, Object array, int count, long address, CUstream stream) {
    int step = HALF / kind.width();
    for (long from = 0; from < count; from += step) {
      int items = (int) Math.min(step, count - from);
      half ^= 1;
      awaitHalf(half).copyFrom(kind.bytesOf(array, from, items));
      check(
          JCudaDriver.cuMemcpyHtoDAsync(
              Address.of(address + from * kind.width()),
              pinned.withByteOffset((long) half * HALF),
              (long) items * kind.width(),
              stream),
          "copy to the GPU");
      check(JCudaDriver.cuEventRecord(copied[half], stream), "copy to the GPU");
    }
  }

  /** Waits for the stream's work and returns {@code count} items in a new array. */
  Object download(Kind kind, int count, long address, CUstream stream) {
    Object array = kind.newArray(count);
    int step = HALF / kind.width();
    // Each turn requests one piece and drains the one before it.
    for (long from = 0; from < (long) count + step; from += step) {
      half ^= 1;
      if (from < count) {
        check(
            JCudaDriver.cuMemcpyDtoHAsync(
                pinned.withByteOffset((long) half * HALF),
                Address.of(address + from * kind.width()),
                Math.min(step, count - from) * kind.width(),
                stream),
            "copy from the GPU");
        check(JCudaDriver.cuEventRecord(copied[half], stream), "copy from the GPU");
      }
      if (from > 0) {
        MemorySegment items = kind.bytesOf(array, from - step, Math.min(step, count - from + step));
        items.copyFrom(awaitHalf(half ^ 1).asSlice(0, items.byteSize()));
      }
    }
    return array;
  }

  private MemorySegment awaitHalf(int which) {
    check(JCudaDriver.cuEventSynchronize(copied[which]), "finish its work");
    return memory.asSlice((long) which * HALF, HALF);
  }

  @Override
  public void close() {
    for (CUevent event : copied) {
      JCudaDriver.cuEventDestroy(event);
    }
    JCudaDriver.cuMemFreeHost(pinned);
  }
}
