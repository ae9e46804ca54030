package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.Arrays;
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

    /** A bucket or a slot. */
    final int[] places;

    int count;

    Probes(int capacity) {
      rows = new int[capacity];
      hashes = new long[capacity];
      places = new int[capacity];
    }
  }

  private final Shard[] shards;
  private final Sieve sieve;

  /** By shard, to spare the inner loops a load. */
  private final int[][] shardTags;

  private final Column keys;
  private final long[] words;
  private final Probes pending;
  private final Probes candidates;
  private final Probes overflowed;
  private final long[] loaded;

  /** Per pending probe, as plain ints so that the JIT vectorizes the loop over them. */
  private final int[] tags;

  private final int[] lowHashes;

  BatchProbe(Shard[] shards, Sieve sieve, Column keys, long seed) {
    this.sieve = sieve;
    shardTags = new int[shards.length][];
    Arrays.setAll(shardTags, i -> shards[i].tags);
    this.shards = shards;
    this.keys = keys;
    words = Entries.words(keys, seed);
    int capacity = Math.min(CHUNK, keys.size());
    pending = new Probes(capacity);
    candidates = new Probes(capacity);
    overflowed = new Probes(capacity);
    loaded = new long[capacity];
    tags = new int[capacity];
    lowHashes = new int[capacity];
  }

  /** A row may be reported twice. */
  void run(Hits hits) {
    for (int from = 0; from < keys.size(); from += CHUNK) {
      pending.count = sieve.pass(words, from, Math.min(from + CHUNK, keys.size()), pending.rows);
      locateFirst();
      probe(hits);
      locateSecond();
      probe(hits);
    }
  }

  private Shard shard(long hash) {
    return shards[CuckooTable.shardOf(hash, shards.length)];
  }

  private void locateFirst() {
    int[] rows = pending.rows;
    long[] hashes = pending.hashes;
    int[] places = pending.places;
    for (int i = 0, count = pending.count; i < count; i++) {
      long hash = Hashing.mix(words[rows[i]]);
      int buckets = tagsOf(hash).length;
      hashes[i] = hash;
      places[i] = Shard.firstBucket(Shard.place(hash, buckets), buckets);
    }
  }

  private int[] tagsOf(long hash) {
    return shardTags[CuckooTable.shardOf(hash, shardTags.length)];
  }

  private void locateSecond() {
    for (int i = 0; i < overflowed.count; i++) {
      long hash = pending.hashes[overflowed.rows[i]];
      int buckets = tagsOf(hash).length;
      pending.rows[i] = pending.rows[overflowed.rows[i]];
      pending.hashes[i] = hash;
      pending.places[i] = Shard.secondBucket(Shard.place(hash, buckets), buckets);
    }
    pending.count = overflowed.count;
  }

  private void probe(Hits hits) {
    loadTags();
    matchTags();
    if (keys.kind() == Kind.BYTES) {
      compareBytes();
    } else {
      compareWords();
    }
    hits.accept(candidates.rows, candidates.hashes, candidates.places, keepHits());
  }

  private void loadTags() {
    long[] hashes = pending.hashes;
    int[] buckets = pending.places;
    int[] loadedTags = tags;
    int[] low = lowHashes;
    for (int i = 0, count = pending.count; i < count; i++) {
      loadedTags[i] = tagsOf(hashes[i])[buckets[i]];
      low[i] = (int) hashes[i];
    }
  }

  /** Lists the probes with a matching tag, and those that may be in their second bucket. */
  private void matchTags() {
    int[] matches = lowHashes;
    int[] overflows = tags;
    for (int i = 0, count = pending.count; i < count; i++) {
      int hash = matches[i];
      matches[i] = Shard.matches(overflows[i], hash);
      overflows[i] &= Shard.overflowBit(hash);
    }
    overflowed.count = listNonZero(overflows, pending.count, overflowed.rows);
    int[] rows = candidates.rows;
    candidates.count = listNonZero(matches, pending.count, rows);
    for (int c = 0, count = candidates.count; c < count; c++) {
      int i = rows[c];
      // A row is negated if a second slot matches too.
      rows[c] = pending.rows[i] ^ -isNonZero(matches[i] & (matches[i] - 1));
      candidates.places[c] = Shard.firstMatch(matches[i], pending.places[i]);
      candidates.hashes[c] = pending.hashes[i];
    }
  }

  private static int listNonZero(int[] values, int count, int[] indices) {
    int listed = 0;
    for (int i = 0; i < count; i++) {
      indices[listed] = i;
      listed += isNonZero(values[i]);
    }
    return listed;
  }

  private static int isNonZero(int value) {
    return (value | -value) >>> 31;
  }

  private int candidateRow(int candidate) {
    int row = candidates.rows[candidate];
    return row ^ (row >> 31);
  }

  /** Leaves 0 in {@code loaded} where the candidate slot holds the row's key. */
  private void compareWords() {
    for (int c = 0, count = candidates.count; c < count; c++) {
      loaded[c] = shard(candidates.hashes[c]).words[candidates.places[c]] ^ words[candidateRow(c)];
    }
  }

  /** As {@link #compareWords}. The first two passes only bring offsets and bytes into the cache. */
  private void compareBytes() {
    int count = candidates.count;
    for (int c = 0; c < count; c++) {
      loaded[c] = storedKeys(c).start(candidates.places[c]);
    }
    for (int c = 0; c < count; c++) {
      byte[] stored = (byte[]) storedKeys(c).data();
      loaded[c] = loaded[c] < stored.length ? stored[(int) loaded[c]] : 0;
    }
    for (int c = 0; c < count; c++) {
      int row = candidateRow(c);
      boolean same =
          shard(candidates.hashes[c])
              .hasBytes(candidates.places[c], (byte[]) keys.data(), keys.start(row), keys.end(row));
      loaded[c] = same ? 0 : 1;
    }
  }

  private Column storedKeys(int candidate) {
    return Objects.requireNonNull(shard(candidates.hashes[candidate]).keys);
  }

  private int keepHits() {
    int kept = 0;
    for (int c = 0; c < candidates.count; c++) {
      int row = candidateRow(c);
      long hash = candidates.hashes[c];
      int slot = candidates.places[c] | (int) ((loaded[c] | -loaded[c]) >> 63);
      if ((slot & candidates.rows[c]) < 0) {
        slot = shard(hash).find(keys, row, words[row], hash);
      }
      candidates.rows[kept] = row;
      candidates.hashes[kept] = hash;
      candidates.places[kept] = slot;
      kept += ~slot >>> 31;
    }
    return kept;
  }
}
