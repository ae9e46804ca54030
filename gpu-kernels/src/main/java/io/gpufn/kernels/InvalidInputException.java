package io.gpufn.kernels;

import io.gpufn.kernels.column.Column;

/** A value that a function refuses. The caller knows the function's name and the value's type. */
public final class InvalidInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final String argument;
  private final String requirement;
  private final Object value;

  /**
   * Describes the refusal.
   *
   * @param requirement completes "the argument must ..."
   * @param value a one-row {@link Column} of the main argument's innermost type, or anything that
   *     prints as it should be shown
   */
  public InvalidInputException(String argument, String requirement, Object value) {
    super("`" + argument + "` must " + requirement + ", but got " + value);
    this.argument = argument;
    this.requirement = requirement;
    this.value = value;
  }

  public Object value() {
    return value;
  }

  /** The same refusal with the value shown as {@code text}. */
  public InvalidInputException showing(String text) {
    return new InvalidInputException(argument, requirement, text);
  }
}
