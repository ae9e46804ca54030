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
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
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
    return addressOf(word) >= 0;
  }

  /** The address of a fixed-width key, given as its order key; negative if it is no member. */
  public long addressOf(long word) {
    return addressOf(word, null, 0, 0);
  }

  /** The address of the key {@code bytes[from, to)}. */
  public long addressOf(byte[] bytes, int from, int to) {
    return addressOf(Hashing.bytes(bytes, from, to, seed), bytes, from, to);
  }

  private long addressOf(long word, byte @Nullable [] bytes, int from, int to) {
    long hash = Hashing.mix(word);
    int shard = shardOf(hash, shards.length);
    return (long) shard << Integer.SIZE | shards[shard].find(word, hash, bytes, from, to);
  }

  /** The fixed-width value at an address. */
  public long valueBits(long address) {
    return values((int) (address >>> Integer.SIZE)).bits((int) address);
  }

  @Override
  void probe(Column keys, byte[] found) {
    new BatchProbe(shards, keys, seed)
        .run(
            (rows, hashes, slots, count) -> {
              for (int i = 0; i < count; i++) {
                found[rows[i]] = 1;
              }
            });
  }

  /** Each key's value, or NULL. */
  public Column get(Column keys) {
    if (keys.size() == 1) {
      return getOne(keys);
    }
    int[] shardOf = new int[keys.size()];
    int[] slotOf = new int[keys.size()];
    Arrays.fill(slotOf, -1);
    new BatchProbe(shards, keys, seed)
        .run(
            (rows, hashes, slots, count) -> {
              for (int i = 0; i < count; i++) {
                shardOf[rows[i]] = shardOf(hashes[i], shards.length);
                slotOf[rows[i]] = keys.isNull(rows[i]) ? -1 : slots[i];
              }
            });
    if (shards.length == 1) {
      return values(0).take(slotOf, slotOf.length);
    }
    ColumnBuilder result = ColumnBuilder.like(values(0), keys.size());
    for (int row = 0; row < slotOf.length; row++) {
      if (slotOf[row] < 0) {
        result.appendNull();
      } else {
        result.append(values(shardOf[row]), slotOf[row]);
      }
    }
    return result.build();
  }

  /** Generated code looks up a row at a time, and a batch's scratch arrays would cost it more. */
  private Column getOne(Column key) {
    long word = Entries.words(key, seed)[0];
    long hash = Hashing.mix(word);
    int shard = shardOf(hash, shards.length);
    return values(shard)
        .take(new int[] {key.isNull(0) ? -1 : shards[shard].find(key, 0, word, hash)}, 1);
  }

  private Column values(int shard) {
    return Objects.requireNonNull(shards[shard].values);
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
      directory.add(address).add(shard.size == 0 ? 0 : shard.tags.length).add(firstSlot);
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
    List<Column> values = IntStream.range(0, shards.length).mapToObj(this::values).toList();
    if (values.stream().mapToLong(Column::bytes).sum() > Limits.MAX_ARRAY_LENGTH) {
      throw new DeviceDeclinedException("the table's values exceed 2 GiB");
    }
    return DeviceColumns.upload(scope, ColumnBuilder.concat(values));
  }
}
