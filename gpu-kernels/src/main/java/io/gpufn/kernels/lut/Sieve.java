package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;

/**
 * Turns most non-members of a small table away with one multiplication and one bit. Such a table is
 * in cache, so the arithmetic of a full probe is what costs.
 */
final class Sieve {
  /** With 16 to 32 bits a key, a sieve then takes at most 512 KiB. */
  private static final int MAX_KEYS = 1 << 18;

  /** Passes everything. */
  private static final Sieve NONE = new Sieve(new long[0]);

  private final long[] bits;

  private Sieve(long[] bits) {
    this.bits = bits;
  }

  static Sieve of(Shard[] shards, long keys) {
    if (keys >= MAX_KEYS) {
      return NONE;
    }
    Sieve sieve = new Sieve(new long[Integer.highestOneBit(Math.max((int) keys, 64)) / 2]);
    for (Shard shard : shards) {
      for (long word : shard.words) {
        int bit = sieve.bitOf(word);
        sieve.bits[bit >>> 6] |= 1L << bit;
      }
    }
    return sieve;
  }

  private int bitOf(long word) {
    return Hashing.below(word * Hashing.GOLDEN, bits.length * Long.SIZE);
  }

  /** Lists the rows in [from, to) whose word may be a member's, and returns how many there are. */
  int pass(long[] words, int from, int to, int[] rows) {
    if (bits.length == 0) {
      for (int i = 0; i < to - from; i++) {
        rows[i] = from + i;
      }
      return to - from;
    }
    int count = 0;
    for (int row = from; row < to; row++) {
      int bit = bitOf(words[row]);
      rows[count] = row;
      count += (int) (bits[bit >>> 6] >>> bit) & 1;
    }
    return count;
  }
}
