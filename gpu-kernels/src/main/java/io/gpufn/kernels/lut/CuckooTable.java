package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A bucketed cuckoo table, sharded by the top of the hash. A slot's address is 64 bits: its shard,
 * then its place there.
 */
public final class CuckooTable extends KeySet {
  public static final int MAX_SHARDS = 1 << 16;

  private static final long serialVersionUID = 1;
  private static final CudaFunction CONTAINS = new CudaFunction("lut", "cuckoo_contains");
  private static final CudaFunction FIND_SLOTS = new CudaFunction("lut", "cuckoo_slots");
  private static final long MISSING = -1;

  /** Keys per pass of a batch probe: their scratch arrays stay in the first-level cache. */
  private static final int CHUNK = 512;

  private final Shard[] shards;
  private final long seed;

  CuckooTable(List<Shard> shards, boolean hasNull, long seed) {
    super(shards, hasNull);
    this.shards = shards.toArray(Shard[]::new);
    this.seed = seed;
  }

  static int shardOf(long hash, int shards) {
    return (int) (hash >>> 48) & (shards - 1);
  }

  @Override
  public long bytes() {
    return Stream.of(shards).mapToLong(Shard::bytes).sum();
  }

  boolean hasValues() {
    return shards[0].values != null;
  }

  @Override
  public boolean contains(long word) {
    return find(word, null, 0, 0) != MISSING;
  }

  /** Whether the key {@code bytes[from, to)} is a member. */
  public boolean contains(byte[] bytes, int from, int to) {
    return find(Hashing.bytes(bytes, from, to, seed), bytes, from, to) != MISSING;
  }

  private long find(long word, byte @Nullable [] bytes, int from, int to) {
    long hash = Hashing.mix(word);
    int shard = shardOf(hash, shards.length);
    // A slot of -1 spreads over the whole address.
    return (long) shard << 32 | (long) shards[shard].find(word, hash, bytes, from, to);
  }

  private long find(Column keys, int row, long word) {
    return keys.kind() == Kind.BYTES
        ? find(word, (byte[]) keys.data(), keys.start(row), keys.end(row))
        : find(word, null, 0, 0);
  }

  private interface Hits {
    /** Receives rows whose key is a member, with the addresses of their slots. */
    void accept(int[] rows, long[] addresses, int count);
  }

  /**
   * Finds a batch of keys in passes with no unpredictable branch before a load, so that the
   * processor waits for many cache misses at once rather than for each in turn.
   */
  private void find(Column keys, Hits hits) {
    long[] words = Entries.words(keys, seed);
    int chunk = Math.min(CHUNK, keys.size());
    int[] rows = new int[chunk];
    long[] addresses = new long[chunk];
    long[] stored = new long[chunk];
    for (int from = 0; from < keys.size(); from += chunk) {
      int candidates = matchTags(words, from, Math.min(from + chunk, keys.size()), rows, addresses);
      if (keys.kind() == Kind.BYTES) {
        compareBytes(keys, rows, addresses, stored, candidates);
      } else {
        compareWords(words, rows, addresses, stored, candidates);
      }
      int count = 0;
      for (int i = 0; i < candidates; i++) {
        int row = rows[i];
        long address = stored[i] == 0 ? addresses[i] : find(keys, row, words[row]);
        rows[count] = row;
        addresses[count] = address;
        count += (int) (~address >>> 63);
      }
      hits.accept(rows, addresses, count);
    }
  }

  /** Lists the rows for which some tag matches, each with the first such slot. */
  private int matchTags(long[] words, int from, int to, int[] rows, long[] addresses) {
    int count = 0;
    for (int row = from; row < to; row++) {
      long hash = Hashing.mix(words[row]);
      int index = shardOf(hash, shards.length);
      Shard shard = shards[index];
      int buckets = shard.tags.length;
      if (buckets > 0) {
        long place = Shard.place(hash, buckets);
        int first = Shard.firstBucket(place, buckets);
        int second = Shard.secondBucket(place, buckets);
        long matches = shard.matches(hash, first, second);
        rows[count] = row;
        addresses[count] = (long) index << 32 | Shard.firstMatch(matches, first, second);
        count += (int) ((matches | -matches) >>> 63);
      }
    }
    return count;
  }

  /** Leaves 0 in {@code differences} where the candidate slot holds the row's key. */
  private void compareWords(
      long[] words, int[] rows, long[] addresses, long[] differences, int count) {
    for (int i = 0; i < count; i++) {
      differences[i] = shard(addresses[i]).words[(int) addresses[i]] ^ words[rows[i]];
    }
  }

  /** As {@link #compareWords}. The first two passes only bring offsets and bytes into the cache. */
  private void compareBytes(
      Column keys, int[] rows, long[] addresses, long[] differences, int count) {
    for (int i = 0; i < count; i++) {
      differences[i] = storedKeys(addresses[i]).start((int) addresses[i]);
    }
    for (int i = 0; i < count; i++) {
      byte[] bytes = (byte[]) storedKeys(addresses[i]).data();
      differences[i] = differences[i] < bytes.length ? bytes[(int) differences[i]] : 0;
    }
    byte[] bytes = (byte[]) keys.data();
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      boolean same =
          shard(addresses[i]).hasBytes((int) addresses[i], bytes, keys.start(row), keys.end(row));
      differences[i] = same ? 0 : 1;
    }
  }

  private Shard shard(long address) {
    return shards[(int) (address >>> 32)];
  }

  private Column storedKeys(long address) {
    return Objects.requireNonNull(shard(address).keys);
  }

  @Override
  void probe(Column keys, byte[] found) {
    find(
        keys,
        (rows, addresses, count) -> {
          for (int i = 0; i < count; i++) {
            found[rows[i]] = 1;
          }
        });
  }

  /** Each key's value, or NULL. */
  public Column get(Column keys) {
    ColumnBuilder result =
        ColumnBuilder.like(Objects.requireNonNull(shards[0].values), keys.size());
    find(
        keys,
        (rows, addresses, count) -> {
          for (int i = 0; i < count; i++) {
            if (!keys.isNull(rows[i])) {
              result.padWithNulls(rows[i]);
              result.append(Objects.requireNonNull(shard(addresses[i]).values), (int) addresses[i]);
            }
          }
        });
    result.padWithNulls(keys.size());
    return result.build();
  }

  @Override
  void probe(DeviceScope scope, DeviceColumn keys, DeviceColumn answers) {
    Uploaded table = scope.resident(this, this::upload);
    scope.forEach(CONTAINS, keys.size(), image(table), keys, hasNull(), answers);
  }

  /** Each key's value, or NULL. */
  public DeviceColumn get(DeviceScope scope, DeviceColumn keys) {
    Uploaded table = scope.resident(this, this::upload);
    DeviceColumn slots = DeviceColumns.flat(scope, Kind.LONG, keys.size(), false);
    scope.forEach(FIND_SLOTS, keys.size(), image(table), keys, slots.data());
    return DeviceColumns.take(scope, table.values, slots);
  }

  /** The address of the shards' directory, and the values of all shards end to end. */
  private record Uploaded(long directory, DeviceColumn values) {}

  /** The memory image of {@code Cuckoo} in {@code lut.cu}. */
  private long[] image(Uploaded table) {
    return new long[] {table.directory, shards.length - 1, seed};
  }

  private Uploaded upload(DeviceScope scope) {
    long slots = Stream.of(shards).mapToLong(shard -> shard.words.length).sum();
    long words = scope.allocate(slots * Long.BYTES);
    LongStream.Builder directory = LongStream.builder();
    long firstSlot = 0;
    for (Shard shard : shards) {
      long address = words + firstSlot * Long.BYTES;
      scope.write(Kind.LONG, shard.words, shard.words.length, address);
      directory.add(address).add(shard.tags.length).add(firstSlot);
      DeviceColumn keys =
          shard.keys == null ? DeviceColumn.ABSENT : DeviceColumns.upload(scope, shard.keys);
      LongStream.of(keys.image()).forEach(directory);
      firstSlot += shard.words.length;
    }
    long[] image = directory.build().toArray();
    return new Uploaded(scope.upload(Kind.LONG, image, image.length), uploadValues(scope));
  }

  private DeviceColumn uploadValues(DeviceScope scope) {
    if (!hasValues()) {
      return DeviceColumn.ABSENT;
    }
    List<Column> values = Stream.of(shards).map(s -> Objects.requireNonNull(s.values)).toList();
    if (values.stream().mapToLong(Column::bytes).sum() > Limits.MAX_ARRAY_LENGTH) {
      throw new DeviceDeclinedException("the table's values exceed 2 GiB");
    }
    return DeviceColumns.upload(scope, ColumnBuilder.concat(values));
  }
}
