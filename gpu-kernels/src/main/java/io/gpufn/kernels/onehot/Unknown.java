package io.gpufn.kernels.onehot;

/** What becomes of a value that is not one of the classes. */
public enum Unknown {
  ERROR,
  /** No class is hot. */
  ZEROS,
  /** One more class, at the end, is hot. */
  EXTRA
}
