package io.gpufn.rows;

import org.jspecify.annotations.Nullable;

/**
 * Computes a call on one row of values in Catalyst's internal form, for calls so cheap that one-row
 * columns would cost more than the work. The logic stays in the kernel's own classes.
 */
public interface RowForm {
  /** The result of a row that is left to the kernel, such as one that it will refuse. */
  Object DECLINED = new Object();

  @Nullable Object apply(@Nullable Object[] values);
}
