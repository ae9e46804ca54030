package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.Objects;

/**
 * Finds a batch of keys in a cuckoo table on the JVM. A probe's time is its cache misses, so the
 * work is cut into passes in which the loads stand alone, with no branch that depends on them: the
 * processor then waits for dozens of misses at once rather than for each in turn.
 */
final class BatchProbe {
  /** Keys per pass: their scratch arrays stay in the first-level cache. */
  private static final int CHUNK = 512;

  /** Receives rows whose key is a member, with their hashes, which name the shard, and slots. */
  interface Hits {
    void accept(int[] rows, long[] hashes, int[] slots, int count);
  }

  /** Some rows of the batch. */
  private static final class Probes {
    final int[] rows;
    final long[] hashes;

    /** The first slot of a bucket, or the slot of a match. */
    final int[] slots;

    int count;

    Probes(int capacity) {
      rows = new int[capacity];
      hashes = new long[capacity];
      slots = new int[capacity];
    }
  }

  private final Shard[] shards;
  private final Sieve sieve;
  private final Column keys;
  private final long[] words;
  private final Probes pending;
  private final Probes found;
  private final int[] loaded;

  BatchProbe(Shard[] shards, Sieve sieve, Column keys, long seed) {
    this.shards = shards;
    this.sieve = sieve;
    this.keys = keys;
    words = Entries.words(keys, seed);
    int capacity = Math.min(CHUNK, keys.size());
    pending = new Probes(capacity);
    found = new Probes(capacity);
    loaded = new int[capacity];
  }

  void run(Hits hits) {
    boolean sifts = true;
    for (int from = 0; from < keys.size(); from += CHUNK) {
      int count = Math.min(CHUNK, keys.size() - from);
      if (sifts) {
        pending.count = sieve.sift(words, from, from + count, pending.rows);
        // Where most keys are members, the sieve is only one more miss.
        sifts = 4 * pending.count < 3 * count;
      } else {
        takeAll(from, count);
      }
      locateFirst();
      probe(hits);
      locateSecond();
      probe(hits);
    }
  }

  private void takeAll(int from, int count) {
    for (int i = 0; i < count; i++) {
      pending.rows[i] = from + i;
    }
    pending.count = count;
  }

  private Shard shard(long hash) {
    return shards[CuckooTable.shardOf(hash, shards.length)];
  }

  private void locateFirst() {
    for (int i = 0, count = pending.count; i < count; i++) {
      long hash = Hashing.mix(words[pending.rows[i]]);
      pending.hashes[i] = hash;
      pending.slots[i] = Shard.firstBucket(hash, shard(hash).buckets()) * Shard.SLOTS;
    }
  }

  private void locateSecond() {
    for (int i = 0, count = pending.count; i < count; i++) {
      long hash = pending.hashes[i];
      pending.slots[i] = Shard.secondBucket(hash, shard(hash).buckets()) * Shard.SLOTS;
    }
  }

  /** Reports the hits in the pending buckets, and keeps the probes that may be in another. */
  private void probe(Hits hits) {
    fetchBuckets();
    compareWords();
    if (keys.kind() == Kind.BYTES) {
      compareBytes();
    }
    hits.accept(found.rows, found.hashes, found.slots, found.count);
  }

  /** Only brings the buckets into the cache; one may lie across two lines. */
  private void fetchBuckets() {
    for (int i = 0, count = pending.count; i < count; i++) {
      long[] stored = shard(pending.hashes[i]).words;
      int first = pending.slots[i];
      loaded[i] = (int) (stored[first] ^ stored[first + Shard.SLOTS - 1]);
    }
  }

  private void compareWords() {
    for (int i = 0, count = pending.count; i < count; i++) {
      Shard shard = shard(pending.hashes[i]);
      int first = pending.slots[i];
      loaded[i] =
          shard.matches(first, words[pending.rows[i]]) | shard.overflowed(first) << Shard.SLOTS;
    }
    int matched = 0;
    int left = 0;
    for (int i = 0, count = pending.count; i < count; i++) {
      int row = pending.rows[i];
      long hash = pending.hashes[i];
      // Below SLOTS for a match, SLOTS for an overflow with no match, and 32 for neither.
      int position = Integer.numberOfTrailingZeros(loaded[i]);
      found.rows[matched] = row;
      found.hashes[matched] = hash;
      found.slots[matched] = pending.slots[i] + position;
      matched += (position - Shard.SLOTS) >>> 31;
      pending.rows[left] = row;
      pending.hashes[left] = hash;
      left += position / Shard.SLOTS & 1;
    }
    found.count = matched;
    pending.count = left;
  }

  /** Keeps the matches whose bytes are equal too. The first two passes only fill the cache. */
  private void compareBytes() {
    int count = found.count;
    for (int i = 0; i < count; i++) {
      loaded[i] = storedKeys(i).start(found.slots[i]);
    }
    for (int i = 0; i < count; i++) {
      byte[] stored = (byte[]) storedKeys(i).data();
      loaded[i] = loaded[i] < stored.length ? stored[loaded[i]] : 0;
    }
    byte[] bytes = (byte[]) keys.data();
    found.count = 0;
    for (int i = 0; i < count; i++) {
      int row = found.rows[i];
      long hash = found.hashes[i];
      int slot = found.slots[i];
      if (!shard(hash).hasBytes(slot, bytes, keys.start(row), keys.end(row))) {
        slot = shard(hash).find(words[row], hash, bytes, keys.start(row), keys.end(row));
      }
      if (slot >= 0) {
        found.rows[found.count] = row;
        found.hashes[found.count] = hash;
        found.slots[found.count++] = slot;
      }
    }
  }

  private Column storedKeys(int match) {
    return Objects.requireNonNull(shard(found.hashes[match]).keys);
  }
}
