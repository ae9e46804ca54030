package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One independently built part of a cuckoo table. A key is in one of two buckets of four slots.
 *
 * <p>The JVM first reads {@code tags}, one hash byte per slot, which stay in cache far longer than
 * the words do. A GPU reads only {@code words}: the first bucket, and the second if the first has
 * overflowed, which a first word greater than the last says. No key is reserved to mark an empty
 * slot: it repeats a real word, that of the bucket's first slot if there is one.
 */
public final class Shard implements Serializable {
  static final int SLOTS = 4;
  private static final long serialVersionUID = 1;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long SEVEN_BITS = 0x7F7F7F7F7F7F7F7FL;

  final int size;

  /** Per bucket; the first slot's tag is the lowest byte. */
  final int[] tags;

  final long[] words;

  /** By slot, when the words are only hashes of the keys. */
  final @Nullable Column keys;

  /** By slot. */
  final @Nullable Column values;

  /** The least and the greatest key, if there is one. */
  final Column bounds;

  Shard(
      int size,
      int[] tags,
      long[] words,
      @Nullable Column keys,
      @Nullable Column values,
      Column bounds) {
    this.size = size;
    this.tags = tags;
    this.words = words;
    this.keys = keys;
    this.values = values;
    this.bounds = bounds;
  }

  public long bytes() {
    return 4L * tags.length
        + 8L * words.length
        + (keys == null ? 0 : keys.bytes())
        + (values == null ? 0 : values.bytes());
  }

  static long place(long hash, int buckets) {
    return hash * (Hashing.GOLDEN * (2L * buckets + 1));
  }

  static int firstBucket(long place, int buckets) {
    return Hashing.below(place, buckets);
  }

  static int secondBucket(long place, int buckets) {
    return Hashing.below(place * Hashing.GOLDEN, buckets);
  }

  /** Never 0, which is an empty slot's tag. */
  static int tag(long hash) {
    int tag = (int) hash & 0xFF;
    return tag + ((tag - 1) >>> 31);
  }

  /** The top bit of each byte whose slot has the hash's tag: the first bucket, then the second. */
  long matches(long hash, int first, int second) {
    long difference =
        ((tags[first] & 0xFFFFFFFFL) | (long) tags[second] << 32) ^ (tag(hash) * LOW_BITS);
    return ~(((difference & SEVEN_BITS) + SEVEN_BITS) | difference | SEVEN_BITS);
  }

  /** The slot of the lowest of {@link #matches}, computed without a branch. */
  static int firstMatch(long matches, int first, int second) {
    int position = Long.numberOfTrailingZeros(matches) / Byte.SIZE;
    int inSecond = -(position >> 2 & 1);
    return (first ^ ((first ^ second) & inSecond)) * SLOTS + (position & 3);
  }

  /** The key's slot, or -1. {@code bytes} is null for a fixed-width key. */
  int find(long word, long hash, byte @Nullable [] bytes, int from, int to) {
    int buckets = tags.length;
    if (buckets == 0) {
      return -1;
    }
    long place = place(hash, buckets);
    int first = firstBucket(place, buckets);
    int second = secondBucket(place, buckets);
    for (long left = matches(hash, first, second); left != 0; left &= left - 1) {
      int slot = firstMatch(left, first, second);
      if (bytes == null ? words[slot] == word : hasBytes(slot, bytes, from, to)) {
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
