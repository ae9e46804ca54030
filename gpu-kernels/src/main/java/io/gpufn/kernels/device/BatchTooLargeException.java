package io.gpufn.kernels.device;

/** The batch needs more memory than there is or than it may take; half of it may fit. */
public final class BatchTooLargeException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public BatchTooLargeException(String message) {
    super(message);
  }
}
