package io.gpufn.kernels.device;

import jcuda.driver.CUresult;

/** A failure of the CUDA driver, or the lack of one. */
public class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DeviceException(String message) {
    super(message);
  }

  /** Throws unless {@code result}, which a driver call returned, is success. */
  static void check(int result, String action) {
    if (result == CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
      throw new BatchTooLargeException("the GPU has no memory left to " + action);
    }
    if (result != CUresult.CUDA_SUCCESS) {
      throw new DeviceException("CUDA could not " + action + ": " + CUresult.stringFor(result));
    }
  }
}
