package io.gpufn.kernels.device;

/** A kernel in {@code src/main/cuda/<module>.cu}. */
public record CudaFunction(String module, String name) {}
