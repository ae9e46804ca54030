package io.gpufn.kernels;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.BatchTooLargeException;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceScope;

/** The sizes past which a call is refused. */
public final class Limits {
  /** The most that one call may generate for one row. */
  public static final int MAX_VALUE_BYTES = 128 << 20;

  public static final int MAX_DENSE_DEPTH = MAX_VALUE_BYTES / Float.BYTES;
  public static final int MAX_SAMPLE_SIZE = MAX_VALUE_BYTES / Long.BYTES;

  /** The longest array that every JVM allocates. */
  public static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 16;

  private Limits() {}

  /**
   * Refuses a row that is too large once each of its innermost values has grown to this size.
   *
   * @throws BatchTooLargeException if only the rows together are
   */
  public static void requireBatchFits(String argument, Column column, long bytesPerValue) {
    Column values = column;
    while (values.kind() == Kind.LIST) {
      values = values.elements();
    }
    if (values.size() * bytesPerValue > MAX_VALUE_BYTES) {
      requireRowsFit(argument, column, bytesPerValue);
      if (column.size() > 1 && values.size() * bytesPerValue > Integer.MAX_VALUE / 4) {
        throw new BatchTooLargeException("the batch's results would not fit in memory together");
      }
    }
  }

  private static void requireRowsFit(String argument, Column column, long bytesPerValue) {
    for (int row = 0; row < column.size(); row++) {
      int from = row;
      int to = row + 1;
      for (Column list = column; list.kind() == Kind.LIST; list = list.elements()) {
        from = list.start(from);
        to = list.start(to);
      }
      long bytes = (to - from) * bytesPerValue;
      if (bytes > MAX_VALUE_BYTES && !column.isNull(row)) {
        throw new InvalidInputException(
            argument, "give a result of at most " + MAX_VALUE_BYTES + " bytes a row", bytes);
      }
    }
  }

  /** Declines a batch in which {@link #requireBatchFits} would refuse a row. */
  public static void requireRowsFit(DeviceScope scope, DeviceColumn column, long bytesPerValue) {
    DeviceColumn counts = column;
    while (counts.kind() == Kind.LIST) {
      counts = counts.elements();
    }
    if (counts.size() * bytesPerValue > MAX_VALUE_BYTES
        && DeviceColumns.mostValuesInARow(scope, column) * bytesPerValue > MAX_VALUE_BYTES) {
      throw new DeviceDeclinedException("a row's result is too large");
    }
  }
}
