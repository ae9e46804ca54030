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
  private final long[] words;
  private final int[] entryAt;
  private final byte[] fill;
  private int size;

  private ShardBuilder(Entries entries, int buckets) {
    this.entries = entries;
    this.buckets = buckets;
    entryWords = entries.words().bits();
    words = new long[Math.multiplyExact(buckets, SLOTS)];
    entryAt = new int[words.length];
    Arrays.fill(entryAt, EMPTY);
    fill = new byte[buckets];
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
    int buckets = (int) Math.ceil(entries.size() / (LOAD * SLOTS));
    // The bucket count seeds both hashes, so one bucket more is a wholly new attempt.
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++, buckets += 1 + buckets / 256) {
      ShardBuilder builder = new ShardBuilder(entries, buckets);
      if (builder.insertAll()) {
        return builder;
      }
    }
    throw new IllegalStateException("No cuckoo table holds these " + entries.size() + " keys");
  }

  private boolean insertAll() {
    for (int entry = 0; entry < entries.size(); entry++) {
      long place = Shard.place(Hashing.mix(entryWords[entry]), buckets);
      int first = Shard.firstBucket(place, buckets);
      // Buckets never empty, so a key is in its second only if its first is full.
      if (holds(first, entry)
          || (fill[first] == SLOTS && holds(Shard.secondBucket(place, buckets), entry))) {
        continue;
      }
      size++;
      if (!add(first, entry) && !displace(entry, first)) {
        return false;
      }
    }
    return true;
  }

  private boolean holds(int bucket, int entry) {
    long word = entryWords[entry];
    for (int slot = bucket * SLOTS; slot < (bucket + 1) * SLOTS; slot++) {
      if (words[slot] == word && entryAt[slot] != EMPTY && entries.sameKey(entry, entryAt[slot])) {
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

  private boolean add(int bucket, int entry) {
    if (fill[bucket] == SLOTS) {
      return false;
    }
    put(bucket * SLOTS + fill[bucket]++, entry);
    return true;
  }

  private void put(int slot, int entry) {
    entryAt[slot] = entry;
    words[slot] = entryWords[entry];
  }

  /** A random walk: the entry moves to its other bucket, and evicts one there if that is full. */
  private boolean displace(int entry, int fullBucket) {
    long word = entryWords[entry];
    int bucket = fullBucket;
    for (int step = 0; step < MAX_EVICTIONS; step++) {
      long place = Shard.place(Hashing.mix(word), buckets);
      int first = Shard.firstBucket(place, buckets);
      bucket = bucket == first ? Shard.secondBucket(place, buckets) : first;
      if (add(bucket, entry)) {
        return true;
      }
      int slot = bucket * SLOTS + Hashing.below(Hashing.random(place, step), SLOTS);
      int evicted = entryAt[slot];
      word = words[slot];
      put(slot, entry);
      entry = evicted;
    }
    return false;
  }

  private Entries placedEntries() {
    return entries.take(IntStream.of(entryAt).filter(entry -> entry != EMPTY).toArray(), size);
  }

  private Shard finish() {
    boolean[] overflowed = new boolean[buckets];
    for (int slot = 0; slot < words.length; slot++) {
      int first = Shard.firstBucket(Shard.place(Hashing.mix(words[slot]), buckets), buckets);
      if (first != slot / SLOTS && entryAt[slot] != EMPTY) {
        overflowed[first] = true;
      }
    }
    int[] tags = new int[buckets];
    for (int bucket = 0; bucket < buckets; bucket++) {
      int base = bucket * SLOTS;
      if (fill[bucket] == SLOTS && words[base] > words[base + SLOTS - 1] != overflowed[bucket]) {
        swap(base, base + SLOTS - 1);
      }
      if (overflowed[bucket]) {
        breakTie(base);
      }
      for (int i = 0; i < SLOTS; i++) {
        if (i < fill[bucket]) {
          tags[bucket] |= Shard.tag(Hashing.mix(words[base + i])) << (i * Byte.SIZE);
        } else {
          words[base + i] = i > 0 ? words[base] : entryWords[0];
        }
      }
    }
    Column keys = entries.keys();
    Column values = entries.values();
    return new Shard(
        size,
        tags,
        words,
        keys == null ? null : keys.take(entryAt, entryAt.length),
        values == null ? null : values.take(entryAt, entryAt.length),
        Shard.bounds(entries.comparableKeys()));
  }

  /** Two byte keys can share a word, and then cannot be the pair that signals an overflow. */
  private void breakTie(int base) {
    int last = base + SLOTS - 1;
    for (int slot = base + 1; words[base] == words[last]; slot++) {
      if (slot == last) {
        throw new IllegalStateException("Four different keys have the same 64-bit hash");
      }
      swap(slot, words[slot] > words[base] ? base : last);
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
