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
import io.gpufn.kernels.device.Take;
import java.util.Arrays;
import java.util.BitSet;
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

  private final Shard[] shards;
  private final long seed;

  /** Made on first use, so that it need not be broadcast. */
  private transient @Nullable Sieve sieve;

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
    // Keys that are looked up for their values are mostly there.
    if (!hasValues() && sieve().passes(word) == 0) {
      return -1;
    }
    long hash = Hashing.mix(word);
    int shard = shardOf(hash, shards.length);
    return (long) shard << Integer.SIZE | shards[shard].find(word, hash, bytes, from, to);
  }

  /** The values of an address's shard; the low half of the address is the row. */
  public Column valuesAt(long address) {
    return values((int) (address >>> Integer.SIZE));
  }

  @Override
  void probe(Column keys, byte[] found) {
    if (keys.size() == 1) {
      found[0] = (byte) (addressOfOnly(keys) >= 0 ? 1 : 0);
      return;
    }
    probe(
        keys,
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
    if (Stream.of(shards)
        .allMatch(shard ->
            shard.values != null
                && shard.values.kind().isFixedWidth()
                && shard.values.nulls() == null)) {
      return getFixed(keys);
    }
    int[] shardOf = new int[keys.size()];
    int[] slotOf = new int[keys.size()];
    Arrays.fill(slotOf, -1);
    probe(
        keys,
        (rows, hashes, slots, count) -> {
          for (int i = 0; i < count; i++) {
            shardOf[rows[i]] = shardOf(hashes[i], shards.length);
            slotOf[rows[i]] = keys.isNull(rows[i]) ? -1 : slots[i];
          }
        });
    long bytes = 0;
    for (int row = 0; row < slotOf.length; row++) {
      bytes += slotOf[row] < 0 ? 0 : values(shardOf[row]).bytes(slotOf[row], slotOf[row] + 1);
    }
    Limits.requireSmallBatch(bytes, keys.size());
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

  /** Loads the values of each pass's hits together, so that their cache misses overlap too. */
  private Column getFixed(Column keys) {
    long[] bits = new long[keys.size()];
    long[] found = new long[(keys.size() + 63) >>> 6];
    probe(
        keys,
        (rows, hashes, slots, count) -> {
          for (int i = 0; i < count; i++) {
            bits[rows[i]] = values(shardOf(hashes[i], shards.length)).bits(slots[i]);
          }
          for (int i = 0; i < count; i++) {
            found[rows[i] >>> 6] |= 1L << rows[i];
          }
        });
    BitSet nulls = BitSet.valueOf(found);
    nulls.flip(0, keys.size());
    nulls.or(Column.nullInAny(keys));
    return Column.fromBits(values(0).kind(), keys.size(), bits, nulls);
  }

  private void probe(Column keys, BatchProbe.Hits hits) {
    new BatchProbe(shards, sieve(), keys, seed).run(hits);
  }

  /** A sieve's fields are final, so a thread that sees it sees all of it. */
  private Sieve sieve() {
    Sieve known = sieve;
    return known != null ? known : makeSieve();
  }

  private synchronized Sieve makeSieve() {
    if (sieve == null) {
      sieve = new Sieve(shards, size());
    }
    return sieve;
  }

  private Column getOne(Column key) {
    long address = key.isNull(0) ? -1 : addressOfOnly(key);
    return valuesAt(Math.max(address, 0)).take(new int[] {(int) address}, 1);
  }

  /** For one row, a batch's scratch arrays would cost more than the probe. */
  private long addressOfOnly(Column key) {
    return key.kind() == Kind.BYTES
        ? addressOf((byte[]) key.data(), key.start(0), key.end(0))
        : addressOf(key.orderKey(0));
  }

  private Column values(int shard) {
    return Objects.requireNonNull(shards[shard].values);
  }

  @Override
  void probe(DeviceScope scope, DeviceColumn keys, DeviceColumn answers) {
    Uploaded table = scope.resident(this, this::upload);
    scope.forEach(function("contains", keys), keys.size(), table.image, keys, hasNull(), answers);
  }

  /** Each key's value, or NULL. */
  public DeviceColumn get(DeviceScope scope, DeviceColumn keys) {
    Uploaded table = scope.resident(this, this::upload);
    DeviceColumn slots = DeviceColumns.flat(scope, Kind.LONG, keys.size(), false);
    scope.forEach(function("slots_of", keys), keys.size(), table.image, keys, slots.data());
    return Take.rows(scope, table.values, slots);
  }

  private static CudaFunction function(String job, DeviceColumn keys) {
    return new CudaFunction("lut", job + (keys.kind() == Kind.BYTES ? "_bytes" : "_words"));
  }

  /** {@code Cuckoo} of {@code lut.cu}, and the values of all shards end to end. */
  private record Uploaded(long[] image, DeviceColumn values) {}

  private Uploaded upload(DeviceScope scope) {
    long slots = Stream.of(shards).mapToLong(shard -> shard.words.length).sum();
    long words = scope.allocate(slots * Long.BYTES);
    IntStream.Builder directory = IntStream.builder();
    LongStream.Builder keys = LongStream.builder();
    long firstSlot = 0;
    for (Shard shard : shards) {
      scope.write(Kind.LONG, shard.words, shard.words.length, words + firstSlot * Long.BYTES);
      directory.add((int) (firstSlot / Shard.SLOTS)).add(shard.size == 0 ? 0 : shard.buckets());
      DeviceColumn stored =
          shard.keys == null ? DeviceColumn.ABSENT : DeviceColumns.upload(scope, shard.keys);
      LongStream.of(stored.image()).forEach(keys);
      firstSlot += shard.words.length;
    }
    long[] keyColumns = keys.build().toArray();
    long[] image = {
      words,
      scope.upload(Kind.INT, directory.build().toArray(), 2 * shards.length),
      scope.upload(Kind.LONG, keyColumns, keyColumns.length),
      shards.length - 1,
      seed
    };
    return new Uploaded(image, uploadValues(scope));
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
