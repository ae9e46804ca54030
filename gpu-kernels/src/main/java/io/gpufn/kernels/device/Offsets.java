package io.gpufn.kernels.device;

import io.gpufn.kernels.column.Kind;
import java.util.stream.Stream;

/**
 * The offsets of consecutive rows on the device, with the sum and the largest of their lengths.
 *
 * @param longestInput the longest of the rows that these are made from, if the kernel tells
 */
public record Offsets(long address, int total, int longest, int longestInput) {
  /** The rows of one block in {@code offsets.cuh}. */
  private static final int ROWS_PER_BLOCK = 8 * DeviceScope.BLOCK;

  /**
   * Runs a kernel that takes an {@code Offsets} of {@code offsets.cuh} and then the arguments, and
   * waits for it.
   *
   * @throws BatchTooLargeException if that many items of {@code itemBytes} are too large a result
   */
  public static Offsets write(
      DeviceScope scope, CudaFunction kernel, int rows, int itemBytes, Object... arguments) {
    if (rows == 0) {
      return new Offsets(scope.allocateFilled(Integer.BYTES, 0), 0, 0, 0);
    }
    int blocks = Math.ceilDiv(rows, ROWS_PER_BLOCK);
    long offsets = scope.allocate((rows + 1L) * Integer.BYTES);
    long extent = scope.allocate(2 * Long.BYTES);
    long mailboxes = scope.allocateFilled(LookBack.bytes(blocks), 0);
    Object image = DeviceScope.struct(offsets, extent, mailboxes, rows);
    scope.launch(kernel, blocks, Stream.concat(Stream.of(image), Stream.of(arguments)).toArray());
    long[] found = (long[]) scope.read(Kind.LONG, extent, 2);
    int longest = (int) found[1];
    if (longest < 0) {
      throw DeviceDeclinedException.refusedValue();
    }
    int total = scope.checkedLength(found[0], itemBytes);
    return new Offsets(offsets, total, longest, (int) (found[1] >>> Integer.SIZE));
  }
}
