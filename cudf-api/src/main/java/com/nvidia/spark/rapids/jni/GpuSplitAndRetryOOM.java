package com.nvidia.spark.rapids.jni;

/** The signature of the exception on which the RAPIDS Accelerator halves a batch. */
public class GpuSplitAndRetryOOM extends RuntimeException {
  public GpuSplitAndRetryOOM(String message) {
    super(message);
  }
}
