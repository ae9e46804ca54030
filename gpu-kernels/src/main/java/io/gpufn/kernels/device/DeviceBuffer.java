package io.gpufn.kernels.device;

/** One allocation of device memory. */
public interface DeviceBuffer extends AutoCloseable {
  long address();

  @Override
  void close();
}
