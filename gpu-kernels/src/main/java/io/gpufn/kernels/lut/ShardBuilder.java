package io.gpufn.kernels.lut;

import static io.gpufn.kernels.lut.Shard.SLOTS;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Builds a {@link Shard} in time linear in its entries, whatever the keys are. */
public final class ShardBuilder {
  /** With nine bytes a slot, these loads give 11.3 and 12.5 bytes a key. */
  private static final double LOAD = 0.8;

  private static final double LEAST_LOAD = 0.72;
  private static final int MAX_EVICTIONS = 500;
  private static final int MAX_ATTEMPTS = 64;
  private static final int EMPTY = -1;

  private final Entries entries;
  private final long[] entryWords;
  private final int buckets;
  private final int[] tags;
  private final int[] entryAt;
  private int size;

  private ShardBuilder(Entries entries, int buckets) {
    this.entries = entries;
    this.buckets = buckets;
    entryWords = entries.words().bits();
    tags = new int[buckets];
    entryAt = new int[Math.multiplyExact(buckets, SLOTS)];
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
    // The bucket count seeds both hashes, so one bucket more is a wholly new attempt.
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++, buckets += 1 + buckets / 256) {
      ShardBuilder builder = new ShardBuilder(entries, buckets);
      if (builder.insertAll()) {
        return builder;
      }
    }
    throw new IllegalStateException("No cuckoo table holds these " + entries.size() + " keys");
  }

  /** Reads only the tags, which fit in cache, unless an entry repeats or must evict another. */
  private boolean insertAll() {
    for (int entry = 0; entry < entries.size(); entry++) {
      long hash = Hashing.mix(entryWords[entry]);
      long place = Shard.place(hash, buckets);
      int first = Shard.firstBucket(place, buckets);
      if (holds(first, entry, hash)
          || ((tags[first] & Shard.overflowBit((int) hash)) != 0
              && holds(Shard.secondBucket(place, buckets), entry, hash))) {
        continue;
      }
      size++;
      if (!add(first, entry, hash) && !displace(entry, first)) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(int bucket, int entry, long hash) {
    for (int left = Shard.matches(tags[bucket], (int) hash); left != 0; left &= left - 1) {
      int other = entryAt[Shard.firstMatch(left, bucket)];
      if (entryWords[other] == entryWords[entry] && entries.sameKey(entry, other)) {
        requireSameValue(entry, other);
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

  private boolean add(int bucket, int entry, long hash) {
    int fill = Shard.fill(tags[bucket]);
    if (fill < SLOTS) {
      put(bucket, fill, entry, Shard.tag((int) hash));
    }
    return fill < SLOTS;
  }

  private void put(int bucket, int position, int entry, int tag) {
    entryAt[bucket * SLOTS + position] = entry;
    tags[bucket] = Shard.withTag(tags[bucket], position, tag);
  }

  /** A random walk: the entry moves to its other bucket, and evicts one there if that is full. */
  private boolean displace(int entry, int fullBucket) {
    int bucket = fullBucket;
    for (int step = 0; step < MAX_EVICTIONS; step++) {
      long hash = Hashing.mix(entryWords[entry]);
      long place = Shard.place(hash, buckets);
      int first = Shard.firstBucket(place, buckets);
      tags[first] |= Shard.overflowBit((int) hash);
      bucket = bucket == first ? Shard.secondBucket(place, buckets) : first;
      if (add(bucket, entry, hash)) {
        return true;
      }
      int position = Hashing.below(Hashing.random(place, step), SLOTS);
      int evicted = entryAt[bucket * SLOTS + position];
      put(bucket, position, entry, Shard.tag((int) hash));
      entry = evicted;
    }
    return false;
  }

  private Entries placedEntries() {
    return entries.take(IntStream.of(entryAt).filter(entry -> entry != EMPTY).toArray(), size);
  }

  private Shard finish() {
    // An empty slot gets some real word here, which is right for an empty bucket.
    long[] words = entries.words().take(entryAt, entryAt.length).bits();
    for (int bucket = 0; bucket < buckets; bucket++) {
      int base = bucket * SLOTS;
      int fill = Shard.fill(tags[bucket]);
      if (fill == SLOTS) {
        signalOverflow(words, bucket);
      }
      for (int slot = base + Math.max(fill, 1); slot < base + SLOTS; slot++) {
        words[slot] = words[base];
      }
    }
    Column keys = entries.keys();
    Column values = entries.values();
    return new Shard(
        size,
        tags,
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
  private void signalOverflow(long[] words, int bucket) {
    int base = bucket * SLOTS;
    int last = SLOTS - 1;
    // Two byte keys can share a word, and then cannot be that pair.
    for (int position = 1; words[base] == words[base + last]; position++) {
      if (position == last) {
        throw new IllegalStateException("Four different keys have the same 64-bit hash");
      }
      swap(words, bucket, position, last);
    }
    if (words[base] > words[base + last] != Shard.hasOverflowed(tags[bucket])) {
      swap(words, bucket, 0, last);
    }
  }

  private void swap(long[] words, int bucket, int position, int other) {
    int base = bucket * SLOTS;
    int entry = entryAt[base + position];
    int tag = Shard.tagAt(tags[bucket], position);
    long word = words[base + position];
    put(bucket, position, entryAt[base + other], Shard.tagAt(tags[bucket], other));
    put(bucket, other, entry, tag);
    words[base + position] = words[base + other];
    words[base + other] = word;
  }
}
