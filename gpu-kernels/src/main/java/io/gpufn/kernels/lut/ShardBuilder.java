package io.gpufn.kernels.lut;

import static io.gpufn.kernels.lut.Shard.SLOTS;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/** Builds a {@link Shard} in time linear in its entries, whatever the keys are. */
public final class ShardBuilder {
  /** These loads give 10 and 11.1 bytes a key. */
  private static final double LOAD = 0.8;

  private static final double LEAST_LOAD = 0.72;
  private static final int MAX_EVICTIONS = 500;
  private static final int MAX_ATTEMPTS = 64;
  private static final int EMPTY = -1;

  private final Entries entries;
  private final long[] entryWords;
  private final int buckets;

  /** By bucket: how many slots are in use. They are the first. */
  private final byte[] fills;

  private final BitSet overflowed;
  private final int[] entryAt;
  private final long[] words;
  private int size;

  private ShardBuilder(Entries entries, int buckets) {
    this.entries = entries;
    this.buckets = buckets;
    entryWords = entries.words().bits();
    fills = new byte[buckets];
    overflowed = new BitSet(buckets);
    entryAt = new int[Math.multiplyExact(buckets, SLOTS)];
    words = new long[entryAt.length];
    Arrays.fill(entryAt, EMPTY);
  }

  /**
   * Builds the shard. Repeated entries are dropped.
   *
   * @throws ConflictingValuesException if a key has two different values
   */
  public static Shard build(Entries entries) {
    ShardBuilder builder = place(entries);
    if (builder.size < entries.size() * LEAST_LOAD / LOAD) {
      builder = place(builder.placedEntries());
    }
    return builder.finish();
  }

  /** The entries without repeats. */
  public static Entries distinct(Entries entries) {
    return place(entries).placedEntries();
  }

  private static ShardBuilder place(Entries entries) {
    int buckets = (int) (entries.size() / (LOAD * SLOTS)) + 1;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++, buckets += 1 + buckets / 256) {
      ShardBuilder builder = new ShardBuilder(entries, buckets);
      if (builder.insertAll()) {
        return builder;
      }
    }
    throw new IllegalStateException("No cuckoo table holds these " + entries.size() + " keys");
  }

  private boolean insertAll() {
    int[] leftOver = fillFirstBuckets();
    for (int bucket = 0; bucket < buckets; bucket++) {
      dropRepeats(bucket);
      size += fills[bucket];
    }
    for (int entry : leftOver) {
      long hash = Hashing.mix(entryWords[entry]);
      int first = Shard.firstBucket(hash, buckets);
      int second = Shard.secondBucket(hash, buckets);
      if (!holds(first, fills[first], entry) && !holds(second, fills[second], entry)) {
        size++;
        if (!add(first, entry, entryWords[entry]) && !displace(entry, first)) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Places nine entries in ten, repeats included, and returns the rest. It only writes to the
   * slots, so it waits for no cache miss.
   */
  private int[] fillFirstBuckets() {
    int[] leftOver = new int[entries.size()];
    int count = 0;
    for (int entry = 0; entry < leftOver.length; entry++) {
      int bucket = Shard.firstBucket(Hashing.mix(entryWords[entry]), buckets);
      if (!add(bucket, entry, entryWords[entry])) {
        leftOver[count++] = entry;
      }
    }
    return Arrays.copyOf(leftOver, count);
  }

  private void dropRepeats(int bucket) {
    int first = bucket * SLOTS;
    for (int position = fills[bucket] - 1; position > 0; position--) {
      if (holds(bucket, position, entryAt[first + position], words[first + position])) {
        int last = first + --fills[bucket];
        swap(first + position, last);
        entryAt[last] = EMPTY;
      }
    }
  }

  private boolean holds(int bucket, int slots, int entry) {
    return holds(bucket, slots, entry, entryWords[entry]);
  }

  /** Whether one of the bucket's first slots has the entry's key. */
  private boolean holds(int bucket, int slots, int entry, long word) {
    for (int slot = bucket * SLOTS; slot < bucket * SLOTS + slots; slot++) {
      if (words[slot] == word && entries.sameKey(entry, entryAt[slot])) {
        requireSameValue(entry, entryAt[slot]);
        return true;
      }
    }
    return false;
  }

  private void requireSameValue(int entry, int other) {
    Column values = entries.values();
    if (values != null && !values.same(entry, values, other)) {
      throw new ConflictingValuesException(entries.take(new int[] {entry}, 1));
    }
  }

  private boolean add(int bucket, int entry, long word) {
    int fill = fills[bucket];
    if (fill < SLOTS) {
      entryAt[bucket * SLOTS + fill] = entry;
      words[bucket * SLOTS + fill] = word;
      fills[bucket]++;
    }
    return fill < SLOTS;
  }

  /** A random walk: the entry moves to its other bucket, and evicts one there if that is full. */
  private boolean displace(int entry, int fullBucket) {
    int bucket = fullBucket;
    long word = entryWords[entry];
    for (int step = 0; step < MAX_EVICTIONS; step++) {
      long hash = Hashing.mix(word);
      int first = Shard.firstBucket(hash, buckets);
      overflowed.set(first);
      bucket = bucket == first ? Shard.secondBucket(hash, buckets) : first;
      if (add(bucket, entry, word)) {
        return true;
      }
      int slot = bucket * SLOTS + Hashing.below(Hashing.random(hash, step), SLOTS);
      int evicted = entryAt[slot];
      long evictedWord = words[slot];
      entryAt[slot] = entry;
      words[slot] = word;
      entry = evicted;
      word = evictedWord;
    }
    return false;
  }

  private Entries placedEntries() {
    return entries.take(IntStream.of(entryAt).filter(entry -> entry != EMPTY).toArray(), size);
  }

  private Shard finish() {
    for (int bucket = 0; bucket < buckets && size > 0; bucket++) {
      int first = bucket * SLOTS;
      if (fills[bucket] == SLOTS) {
        signalOverflow(bucket);
      }
      long filler = fills[bucket] == 0 ? entryWords[0] : words[first];
      for (int slot = first + fills[bucket]; slot < first + SLOTS; slot++) {
        words[slot] = filler;
      }
    }
    Column keys = entries.keys();
    Column values = entries.values();
    return new Shard(
        size,
        words,
        keys == null ? null : keys.take(entryAt, entryAt.length),
        values == null ? null : bySlot(values),
        Shard.bounds(entries.comparableKeys()));
  }

  /**
   * Empty slots repeat a fixed-width value: a NULL there would cost each hit a look at the mask.
   */
  private Column bySlot(Column values) {
    int[] rows =
        values.kind().isFixedWidth()
            ? IntStream.of(entryAt).map(entry -> Math.max(entry, 0)).toArray()
            : entryAt;
    return values.take(rows, rows.length);
  }

  /** Orders a full bucket so that its first word is greater than its last if it has overflowed. */
  private void signalOverflow(int bucket) {
    int first = bucket * SLOTS;
    int last = first + SLOTS - 1;
    // Two byte keys can share a word, and then cannot be that pair.
    for (int slot = first + 1; words[first] == words[last]; slot++) {
      if (slot == last) {
        throw new IllegalStateException("Four different keys have the same 64-bit hash");
      }
      swap(slot, last);
    }
    if (words[first] > words[last] != overflowed.get(bucket)) {
      swap(first, last);
    }
  }

  private void swap(int slot, int other) {
    int entry = entryAt[slot];
    long word = words[slot];
    entryAt[slot] = entryAt[other];
    words[slot] = words[other];
    entryAt[other] = entry;
    words[other] = word;
  }
}
