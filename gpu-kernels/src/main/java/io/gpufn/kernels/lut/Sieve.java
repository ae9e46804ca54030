package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;

/**
 * A Bloom filter in front of a table on the JVM. It turns 19 in 20 non-members away with one
 * multiplication and one load, from an array that stays in cache far longer than the table.
 */
final class Sieve {
  private static final int BITS_PER_KEY = 8;

  /** A small table's sieve has up to this many bits a key, within this many in all. */
  private static final int MOST_BITS_PER_KEY = 32;

  private static final long SMALL_BITS = 1 << 22;

  /** A larger sieve would miss the cache as often as its table does, so it passes everything. */
  private static final long MAX_KEYS = 1 << 26;

  /** A key sets two bits of one block. */
  private final long[] blocks;

  Sieve(Shard[] shards, long keys) {
    if (keys > MAX_KEYS) {
      blocks = new long[] {-1};
      return;
    }
    long bits = Math.max(keys * BITS_PER_KEY, Math.min(keys * MOST_BITS_PER_KEY, SMALL_BITS));
    blocks = new long[(int) (bits / Long.SIZE) + 1];
    for (Shard shard : shards) {
      for (long word : shard.words) {
        long hash = word * Hashing.GOLDEN;
        blocks[Hashing.below(hash, blocks.length)] |= 1L << (hash >>> 32) | 1L << (hash >>> 26);
      }
    }
  }

  /**
   * Lists the rows in [from, to) whose word may be a member's, and returns how many there are. No
   * branch depends on a load, so the cache misses overlap.
   */
  int sift(long[] words, int from, int to, int[] rows) {
    int passed = 0;
    for (int row = from; row < to; row++) {
      rows[passed] = row;
      passed += passes(words[row]);
    }
    return passed;
  }

  /** 1 if the word may be a member's, else 0. */
  int passes(long word) {
    long hash = word * Hashing.GOLDEN;
    long block = blocks[Hashing.below(hash, blocks.length)];
    return (int) (block >>> (hash >>> 32) & block >>> (hash >>> 26)) & 1;
  }
}
