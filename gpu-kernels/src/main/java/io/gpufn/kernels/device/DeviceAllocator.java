package io.gpufn.kernels.device;

/** A source of device memory: the driver's, or the RAPIDS Accelerator's pool. */
@FunctionalInterface
public interface DeviceAllocator {
  /** Uninitialized memory, aligned to 256 bytes. */
  DeviceBuffer allocate(long bytes);
}
