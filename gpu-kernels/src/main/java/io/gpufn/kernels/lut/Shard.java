package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.column.Search;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * One independently built part of a cuckoo table. A key is in one of two buckets of four slots.
 *
 * <p>A probe reads the second bucket only if keys have overflowed from the first, which a first
 * word greater than the last one marks. No key is reserved for empty slots: they repeat a real
 * word, that of the bucket's first slot if it has one.
 */
public final class Shard implements Serializable {
  static final int SLOTS = 4;

  private static final long serialVersionUID = 1;
  private static final int DIRECTORY_BYTES = 64;

  final int size;

  /** By slot; there is at least one bucket. */
  final long[] words;

  /** By slot, when the words are only hashes of the keys. */
  final @Nullable Column keys;

  /** By slot. */
  final @Nullable Column values;

  /** The least and the greatest key, if there is one. */
  final Column bounds;

  Shard(int size, long[] words, @Nullable Column keys, @Nullable Column values, Column bounds) {
    this.size = size;
    this.words = words;
    this.keys = keys;
    this.values = values;
    this.bounds = bounds;
  }

  /** Java's own serialization writes arrays an item at a time; columns go in bulk. */
  private Object writeReplace() {
    return new Packed(
        size, Column.flat(Kind.LONG, words.length, words, null), keys, values, bounds);
  }

  private record Packed(
      int size, Column words, @Nullable Column keys, @Nullable Column values, Column bounds)
      implements Serializable {
    private Object readResolve() {
      return new Shard(size, words.bits(), keys, values, bounds);
    }
  }

  /** The size, with the shard's share of a {@link Sieve} or of a GPU's directory of shards. */
  public long bytes() {
    return 8L * words.length
        + Math.max(size, DIRECTORY_BYTES)
        + (keys == null ? 0 : keys.bytes())
        + (values == null ? 0 : values.bytes());
  }

  int buckets() {
    return words.length / SLOTS;
  }

  /** The bucket count seeds both choices, so another count is a wholly new table. */
  private static long place(long hash, int buckets) {
    return hash * (Hashing.GOLDEN * (2L * buckets + 1));
  }

  static int firstBucket(long hash, int buckets) {
    return Hashing.below(place(hash, buckets), buckets);
  }

  static int secondBucket(long hash, int buckets) {
    return Hashing.below(place(hash, buckets) * Hashing.GOLDEN, buckets);
  }

  /** A bit for each slot that holds the word, in the bucket that starts at {@code first}. */
  int matches(int first, long word) {
    int differing =
        differs(words[first], word)
            | differs(words[first + 1], word) << 1
            | differs(words[first + 2], word) << 2
            | differs(words[first + 3], word) << 3;
    // An empty shard has no real word to repeat.
    return (differing ^ 0b1111) & -size >> 31;
  }

  private static int differs(long a, long b) {
    return (int) (((a - b) | (b - a)) >>> 63);
  }

  /** 1 if keys have overflowed from the bucket that starts at {@code first}, else 0. */
  int overflowed(int first) {
    return Search.isBelow(words[first + SLOTS - 1], words[first]);
  }

  /** The key's slot, or -1. {@code bytes} is null for a fixed-width key. */
  int find(long word, long hash, byte @Nullable [] bytes, int from, int to) {
    int first = firstBucket(hash, buckets()) * SLOTS;
    int slot = findIn(first, word, bytes, from, to);
    return slot >= 0 || overflowed(first) == 0
        ? slot
        : findIn(secondBucket(hash, buckets()) * SLOTS, word, bytes, from, to);
  }

  private int findIn(int first, long word, byte @Nullable [] bytes, int from, int to) {
    for (int left = matches(first, word); left != 0; left &= left - 1) {
      int slot = first + Integer.numberOfTrailingZeros(left);
      if (bytes == null || hasBytes(slot, bytes, from, to)) {
        return slot;
      }
    }
    return -1;
  }

  boolean hasBytes(int slot, byte[] bytes, int from, int to) {
    return keys != null
        && Arrays.equals((byte[]) keys.data(), keys.start(slot), keys.end(slot), bytes, from, to);
  }

  /** The least and the greatest of non-NULL keys. */
  static Column bounds(Column keys) {
    if (keys.size() > 0 && keys.data() instanceof long[] words) {
      LongSummaryStatistics range = Arrays.stream(words, 0, keys.size()).summaryStatistics();
      return Column.flat(Kind.LONG, 2, new long[] {range.getMin(), range.getMax()}, null);
    }
    int[] extremes = {0, 0};
    for (int row = 1; row < keys.size(); row++) {
      if (keys.compare(row, keys, extremes[0]) < 0) {
        extremes[0] = row;
      } else if (keys.compare(row, keys, extremes[1]) > 0) {
        extremes[1] = row;
      }
    }
    return keys.take(extremes, keys.size() == 0 ? 0 : 2);
  }
}
