package io.gpufn.kernels.lut;

/** One key came with two different values. */
public final class ConflictingValuesException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Entries entry;

  ConflictingValuesException(Entries entry) {
    super("A key has two different values");
    this.entry = entry;
  }

  /** One of the entries with that key. */
  public Entries entry() {
    return entry;
  }
}
