package io.gpufn.kernels.scan;

import java.util.Locale;

/** The optional inputs of a scan, in the order in which they follow the values. */
public enum ScanOption {
  WEIGHT,
  INITIAL,
  RESET,
  FLOOR,
  CAP;

  public String argumentName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
