package ai.rapids.cudf;

import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/** Counts live allocations, and fails the n-th one on request. */
public class DeviceMemoryBuffer extends BaseDeviceMemoryBuffer {
  public static int live;
  public static int allocationsUntilFailure = -1;

  /** As RMM's retry exceptions, a plain RuntimeException. */
  public static final class RetryOom extends RuntimeException {}

  private static final class Allocation extends CUdeviceptr {
    long address() {
      return getNativePointer();
    }
  }

  private final Allocation allocation;

  private DeviceMemoryBuffer(Allocation allocation) {
    super(allocation.address());
    this.allocation = allocation;
  }

  static void mayFail() {
    if (allocationsUntilFailure-- == 0) {
      throw new RetryOom();
    }
  }

  public static DeviceMemoryBuffer allocate(long bytes) {
    mayFail();
    Allocation allocation = new Allocation();
    JCudaDriver.cuMemAlloc(allocation, bytes);
    live++;
    return new DeviceMemoryBuffer(allocation);
  }

  @Override
  void free() {
    JCudaDriver.cuMemFree(allocation);
    live--;
  }
}
