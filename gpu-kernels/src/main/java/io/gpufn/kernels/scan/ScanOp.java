package io.gpufn.kernels.scan;

/** What a scan accumulates. The order is that of {@code ScanOp} in {@code scan_steps.cuh}. */
public enum ScanOp {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  /** The last value that is not NULL. */
  FILL;

  /** Whether each result is one of the inputs, and so keeps their type. */
  public boolean picks() {
    return compareTo(MIN) >= 0;
  }
}
