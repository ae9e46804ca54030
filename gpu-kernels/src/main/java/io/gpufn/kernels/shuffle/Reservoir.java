package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Hashing;
import java.util.function.LongConsumer;

/**
 * Reservoir sampling whose size is settled after the rows have gone by. Row t takes a random slot
 * of 0..t, and a sample of s rows is the last row to take each of the first s slots; rows below s
 * start in their own. Only rows with a slot below the capacity can be in it, about k(1 + ln(n/k))
 * of n.
 */
public record Reservoir(long capacity, long seed) {
  private static final int ROWS_PER_CHECK = 1 << 20;

  /** Whether the row at this position may end up in a sample no larger than the capacity. */
  public boolean keeps(long position) {
    return position < capacity || slot(position) < capacity;
  }

  private long slot(long position) {
    return Math.unsignedMultiplyHigh(Hashing.random(seed, position), position + 1);
  }

  /**
   * Names each row of a sample by its index among the kept rows, from the last to the first.
   *
   * @param rows how many rows went by
   * @param kept how many of them it kept
   */
  public void choose(
      long size, long rows, long kept, LongConsumer chosen, Runnable checkCancelled) {
    long[] taken = new long[Math.toIntExact(Math.ceilDiv(size, Long.SIZE))];
    long index = kept;
    for (long position = size == 0 ? -1 : rows - 1; position >= 0; position--) {
      if (position % ROWS_PER_CHECK == 0) {
        checkCancelled.run();
      }
      long slot = position < size ? position : slot(position);
      index -= position < capacity || slot < capacity ? 1 : 0;
      if (slot < size && (taken[(int) (slot >>> 6)] & 1L << slot) == 0) {
        taken[(int) (slot >>> 6)] |= 1L << slot;
        chosen.accept(index);
      }
    }
  }
}
