package io.gpufn.kernels.column;

import java.util.BitSet;

/** The inner loops of searches among fixed-width values. */
public final class Search {
  private Search() {}

  /**
   * How many of the first {@code size} sorted values are below {@code value}. The steps are
   * arithmetic, since on random values a branch would miss half the time.
   */
  public static int countBelow(long[] sorted, int size, long value) {
    int low = 0;
    for (int span = size + 1; span > 1; span -= span / 2) {
      low += -isBelow(sorted[low + span / 2 - 1], value) & (span / 2);
    }
    return low;
  }

  /** 1 if {@code a < b}, else 0, with no branch. */
  public static int isBelow(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ ((a ^ b) & (difference ^ a))) >>> 63);
  }

  /** The first row in [from, to) that is not NULL, or else {@code to}. */
  public static int firstValid(Column column, int from, int to) {
    BitSet nulls = column.nulls();
    return Math.min(nulls == null ? from : nulls.nextClearBit(from), to);
  }

  /**
   * The first row in [from, to) whose order key is above, or below, {@code key}; or else {@code
   * to}. NULLs are skipped.
   */
  public static int firstBeyond(Column column, long key, boolean above, int from, int to) {
    long flip = above ? 0 : -1;
    int row = skipWorse(column, key, above, from, to);
    while (row < to && (column.isNull(row) || (column.orderKey(row) ^ flip) <= (key ^ flip))) {
      row = skipWorse(column, key, above, row + 1, to);
    }
    return row;
  }

  /** May stop early, at a NaN or at garbage under a NULL. */
  private static int skipWorse(Column column, long key, boolean above, int from, int to) {
    int row = from;
    if (column.data() instanceof float[] floats) {
      float sign = above ? 1 : -1;
      float bound = sign * (float) Kind.fromOrderKey(key);
      while (row < to && sign * floats[row] <= bound) {
        row++;
      }
    } else if (column.data() instanceof double[] doubles) {
      double sign = above ? 1 : -1;
      double bound = sign * Kind.fromOrderKey(key);
      while (row < to && sign * doubles[row] <= bound) {
        row++;
      }
    } else {
      long flip = above ? 0 : -1;
      while (row < to && (column.bits(row) ^ flip) <= (key ^ flip)) {
        row++;
      }
    }
    return row;
  }
}
