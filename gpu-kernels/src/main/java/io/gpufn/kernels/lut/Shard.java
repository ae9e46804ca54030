package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.io.Serializable;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import org.jspecify.annotations.Nullable;

/**
 * One independently built part of a cuckoo table. A key is in one of two buckets of four slots.
 *
 * <p>A probe reads the second bucket only if keys have overflowed from the first. The JVM starts
 * with {@code tags}, one byte per slot, which stay in cache far longer than the words do: seven
 * bits of the slot's hash, and one bit that says whether a quarter of all hashes has overflowed. A
 * GPU reads only {@code words}, where a first word greater than the last marks an overflow. No key
 * is reserved for empty slots: they repeat a real word, that of the bucket's first slot if it has
 * one.
 */
public final class Shard implements Serializable {
  static final int SLOTS = 4;
  private static final long serialVersionUID = 1;
  private static final int TAG_BITS = 0x7F7F7F7F;

  final int size;

  /** Per bucket, of which there is at least one; the first slot's tag is the lowest byte. */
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

  /** Java's own serialization writes arrays an item at a time; columns go in bulk. */
  private Object writeReplace() {
    return new Packed(
        size,
        Column.flat(Kind.INT, tags.length, tags, null),
        Column.flat(Kind.LONG, words.length, words, null),
        keys,
        values,
        bounds);
  }

  private record Packed(
      int size,
      Column tags,
      Column words,
      @Nullable Column keys,
      @Nullable Column values,
      Column bounds)
      implements Serializable {
    private Object readResolve() {
      return new Shard(size, (int[]) tags.data(), words.bits(), keys, values, bounds);
    }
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
  static int tag(int hash) {
    int tag = hash & 0x7F;
    return tag + ((tag - 1) >>> 31);
  }

  /** The bit of a bucket's tags that says that keys with hashes like this one have overflowed. */
  static int overflowBit(int hash) {
    // 0x80 shifted by 0, 8, 16 or 24; a variable shift would not vectorize.
    return (0x80 + (hash & 0x80) * 0xFF) * (1 + (hash >>> 8 & 1) * 0xFFFF);
  }

  static boolean hasOverflowed(int tags) {
    return (tags & ~TAG_BITS) != 0;
  }

  /** How many slots are in use; they are the first. */
  static int fill(int tags) {
    return SLOTS - Integer.numberOfLeadingZeros(tags & TAG_BITS) / Byte.SIZE;
  }

  /** The bucket's tags with one slot's changed. */
  static int withTag(int tags, int position, int tag) {
    return (tags & ~(0x7F << (position * Byte.SIZE))) | tag << (position * Byte.SIZE);
  }

  static int tagAt(int tags, int position) {
    return tags >>> (position * Byte.SIZE) & 0x7F;
  }

  /** The top bit of each byte whose slot has the hash's tag. */
  static int matches(int tags, int hash) {
    return ~(((tags & TAG_BITS) ^ (tag(hash) * 0x01010101)) + TAG_BITS) & ~TAG_BITS;
  }

  /** The slot of the lowest of {@link #matches}. */
  static int firstMatch(int matches, int bucket) {
    return bucket * SLOTS + (Integer.numberOfTrailingZeros(matches) >>> 3);
  }

  /** The key's slot, or -1. {@code bytes} is null for a fixed-width key. */
  int find(long word, long hash, byte @Nullable [] bytes, int from, int to) {
    long place = place(hash, tags.length);
    int bucket = firstBucket(place, tags.length);
    int slot = findIn(bucket, word, hash, bytes, from, to);
    return slot >= 0 || (tags[bucket] & overflowBit((int) hash)) == 0
        ? slot
        : findIn(secondBucket(place, tags.length), word, hash, bytes, from, to);
  }

  /** The slot of a row's key, or -1. */
  int find(Column column, int row, long word, long hash) {
    return column.kind() == Kind.BYTES
        ? find(word, hash, (byte[]) column.data(), column.start(row), column.end(row))
        : find(word, hash, null, 0, 0);
  }

  private int findIn(int bucket, long word, long hash, byte @Nullable [] bytes, int from, int to) {
    for (int left = matches(tags[bucket], (int) hash); left != 0; left &= left - 1) {
      int slot = firstMatch(left, bucket);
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
