package io.gpufn.catalyst.lut;

import io.gpufn.bridge.Blocks;
import io.gpufn.bridge.Parcel;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.Entries;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Shard;
import io.gpufn.kernels.lut.ShardBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Builds a {@link KeySet} on the executors: keys are shuffled in blocks to their shard, each task
 * builds one shard, and the driver fetches the shards once it knows that they fit. They come as
 * stored blocks rather than task results, which {@code spark.driver.maxResultSize} would cap.
 */
final class DistributedBuild {
  /** A shard of this size builds in cache, and its task is still worth starting. */
  private static final long SHARD_BYTES = 8 << 20;

  /** A smaller input is read by one task, with no shuffle. */
  private static final long SINGLE_TASK_BYTES = 1 << 20;

  private static final int BLOCK_ROWS = 1 << 18;
  private static final int FETCH_ATTEMPTS = 4;

  private final KeyType keyType;
  private final SparkPlan input;
  private final RDD<ColumnarBatch> batches;
  private final long maxBytes;

  /** Unknown to whoever chose the keys, so that they cannot make strings collide. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  DistributedBuild(DataType keyType, SparkPlan input, long maxBytes) {
    this.keyType = new KeyType(keyType);
    this.input = input;
    this.batches = new Batches(input.output(), BLOCK_ROWS, SHARD_BYTES).of(input);
    this.maxBytes = maxBytes;
  }

  /** Some keys on their way to one shard. */
  private record Block(Entries entries, boolean hasNull) implements Serializable {}

  /** What a task made of its keys: a shard, a conflict, or nothing because they were too many. */
  private record Outcome(@Nullable Shard shard, @Nullable Entries conflict, boolean hasNull)
      implements Serializable {}

  /** The table; empty if it would be too large. */
  Optional<Table> run(long estimatedBytes) {
    int mostShards = shardsFor(maxBytes);
    int parallel = Math.min(batches.getNumPartitions(), batches.context().defaultParallelism());
    int shards =
        estimatedBytes <= SINGLE_TASK_BYTES
            ? 1
            : Math.min(mostShards, shardsFor(Math.max(estimatedBytes, parallel * SHARD_BYTES)));
    Optional<Table> table = run(shards, shards < mostShards ? 4 * SHARD_BYTES : Long.MAX_VALUE);
    // The estimate may have been far too low; then no one task should hold that much.
    return table.isEmpty() && shards < mostShards ? run(mostShards, Long.MAX_VALUE) : table;
  }

  private static int shardsFor(long bytes) {
    long needed = Math.clamp(bytes / SHARD_BYTES, 1, CuckooTable.MAX_SHARDS);
    return Integer.highestOneBit(2 * (int) needed - 1);
  }

  private Optional<Table> run(int shards, long maxTaskBytes) {
    // Hashing spreads keys evenly, so twice a shard's share means that the whole is too large.
    long shardLimit = Math.min(maxTaskBytes, Math.min(maxBytes, maxBytes / shards * 2));
    Entries none = entries(keyType, TableRecipe.columns(input.output(), new InternalRow[0]), seed);
    RDD<Parcel<Outcome>> built =
        Rdds.mapPartitions(
            blocksByShard(shards),
            Parcel.class,
            (index, blocks) -> Rdds.single(buildShard(none, blocks, shardLimit)));
    built.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      List<Long> sizes = built.toJavaRDD().map(Parcel::estimatedSize).collect();
      if (sizes.stream().mapToLong(Long::longValue).sum() > maxBytes) {
        return Optional.empty();
      }
      List<Shard> fetched = new ArrayList<>();
      boolean hasNull = false;
      for (int i = 0; i < shards; i++) {
        Outcome outcome = fetch(built, i);
        if (outcome.conflict != null) {
          throw conflict(outcome.conflict);
        } else if (outcome.shard == null) {
          return Optional.empty();
        }
        fetched.add(outcome.shard);
        hasNull |= outcome.hasNull;
      }
      return Optional.of(KeySet.of(fetched, hasNull, seed));
    } finally {
      built.unpersist(false);
    }
  }

  private RDD<Parcel<Block>> blocksByShard(int shards) {
    KeyType type = keyType;
    long hashSeed = seed;
    JavaPairRDD<Integer, Parcel<Block>> blocks =
        batches.toJavaRDD().flatMapToPair(batch -> split(type, batch, hashSeed, shards).iterator());
    return shards == 1 && batches.getNumPartitions() > 0
        ? blocks.values().coalesce(1).rdd()
        : blocks.partitionBy(new HashPartitioner(shards)).values().rdd();
  }

  private static List<Tuple2<Integer, Parcel<Block>>> split(
      KeyType type, ColumnarBatch batch, long seed, int shards) {
    Entries all = entries(type, columns(batch), seed);
    List<Tuple2<Integer, Parcel<Block>>> blocks = new ArrayList<>();
    for (Entries some : shards == 1 ? List.of(all) : all.split(shards)) {
      Block block = new Block(some, all.size() < batch.numRows());
      blocks.add(new Tuple2<>(blocks.size(), new Parcel<>(block, some.bytes())));
    }
    return blocks;
  }

  private static List<Column> columns(ColumnarBatch batch) {
    return IntStream.range(0, batch.numCols()).mapToObj(i -> Batches.column(batch, i)).toList();
  }

  private static Entries entries(KeyType type, List<Column> columns, long seed) {
    return Entries.of(
        type.encode(columns.get(0)), columns.size() > 1 ? columns.get(1) : null, seed);
  }

  private static Parcel<Outcome> buildShard(
      Entries none, scala.collection.Iterator<Parcel<Block>> blocks, long limit) {
    List<Entries> parts = new ArrayList<>(List.of(none));
    boolean hasNull = false;
    long bytes = 0;
    long compactAt = 2 * SHARD_BYTES;
    try {
      while (blocks.hasNext()) {
        Block block = blocks.next().contents();
        parts.add(block.entries);
        hasNull |= block.hasNull;
        bytes += block.entries.bytes();
        // Dropping repeats now and then keeps memory in step with the distinct keys.
        if (bytes > compactAt) {
          parts = new ArrayList<>(List.of(ShardBuilder.distinct(Entries.concat(parts))));
          bytes = parts.get(0).bytes();
          compactAt = Math.max(compactAt, 2 * bytes);
          if (bytes > limit) {
            return new Parcel<>(new Outcome(null, null, hasNull), 0);
          }
        }
      }
      Shard shard = ShardBuilder.build(Entries.concat(parts));
      return new Parcel<>(new Outcome(shard, null, hasNull), shard.bytes());
    } catch (ConflictingValuesException e) {
      return new Parcel<>(new Outcome(null, e.entry(), hasNull), 0);
    }
  }

  private static Outcome fetch(RDD<Parcel<Outcome>> built, int shard) {
    for (int attempt = 0; attempt < FETCH_ATTEMPTS; attempt++) {
      Optional<Parcel<Outcome>> block =
          Blocks.first(new RDDBlockId(built.id(), shard), Scala.tag(Parcel.class));
      if (block.isPresent()) {
        return block.get().contents();
      }
      // Its executor is gone: build the missing shards again.
      built.count();
    }
    throw new IllegalStateException(
        "Shard " + shard + " of a lookup table was lost " + FETCH_ATTEMPTS + " times");
  }

  /** Tables may hold keys in encoded form, so the error finds the key again in the input. */
  private RuntimeException conflict(Entries entry) {
    KeyType type = keyType;
    Parcel<Column> key =
        batches
            .toJavaRDD()
            .flatMap(batch ->
                type
                    .find(Batches.column(batch, 0), entry)
                    .map(found -> new Parcel<>(found, 0))
                    .stream()
                    .iterator())
            .first();
    return LookupCalls.conflict(type.type(), key.contents());
  }
}
