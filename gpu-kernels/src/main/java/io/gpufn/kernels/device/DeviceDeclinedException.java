package io.gpufn.kernels.device;

/**
 * The JVM kernel has to take this batch. CUDA kernels only notice that some value is bad and leave
 * naming it to the JVM, so an error reads the same on every backend.
 */
public final class DeviceDeclinedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DeviceDeclinedException(String reason) {
    super(reason);
  }

  public static DeviceDeclinedException refusedValue() {
    return new DeviceDeclinedException("the batch holds a value that the function refuses");
  }
}
