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

  /**
   * The most that values may grow to when several rows of them are copied or generated together.
   */
  public static final int MAX_BATCH_BYTES = 16 << 20;

  /** The longest array that every JVM allocates. */
  public static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 16;

  private Limits() {}

  /** Asks for the batch to be split if it has grown past {@link #MAX_BATCH_BYTES}, and can be. */
  public static void requireSmallBatch(long bytes, int rows) {
    if (bytes > MAX_BATCH_BYTES && rows > 1) {
      throw new BatchTooLargeException("the batch's values would not fit in memory together");
    }
  }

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
    }
    requireSmallBatch(values.size() * bytesPerValue, column.size());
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
