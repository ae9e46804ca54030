package io.gpufn.kernels;

import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;

/** A kernel with no CUDA code. Plans keep it off GPUs; if one is asked all the same, it copies. */
@FunctionalInterface
public interface HostKernel extends Kernel {
  @Override
  default DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    return launchViaHost(scope, arguments);
  }
}
