package io.gpufn.kernels.device;

import jcuda.driver.CUdeviceptr;

/** Converts between JCuda's device pointers and plain addresses. */
final class Address extends CUdeviceptr {
  static CUdeviceptr of(long address) {
    return new CUdeviceptr().withByteOffset(address);
  }

  long value() {
    return getNativePointer();
  }
}
