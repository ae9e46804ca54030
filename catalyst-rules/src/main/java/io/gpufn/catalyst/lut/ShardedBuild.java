package io.gpufn.catalyst.lut;

import io.gpufn.bridge.Blocks;
import io.gpufn.bridge.Parcel;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.columnar.Block;
import io.gpufn.catalyst.columnar.BlockExchangeExec;
import io.gpufn.catalyst.columnar.Route;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Threads;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.Entries;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Shard;
import io.gpufn.kernels.lut.ShardBuilder;
import java.io.Serializable;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.storage.RDDBlockId;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link KeySet} on the executors, from an exchange that has sent each key to its shard.
 * Each task builds one shard, and the driver fetches them once it knows that they fit. They come as
 * stored blocks rather than task results, which {@code spark.driver.maxResultSize} would cap.
 */
final class ShardedBuild {
  /** A shard of this size builds in cache, and its task is still worth starting. */
  private static final long SHARD_BYTES = 8 << 20;

  private static final long SINGLE_TASK_BYTES = 1 << 20;

  /** However far the estimate is off, no task gets more than this share of the keys. */
  private static final int MIN_PARTITIONS = 16;

  private static final int FETCH_ATTEMPTS = 4;

  /** Unknown to whoever chose the keys, so that they cannot make strings collide. */
  private static final long DRIVER_SEED = new SecureRandom().nextLong();

  private final ByShard route;
  private final BlockExchangeExec keys;
  private final long maxBytes;

  private record ByShard(KeyType type, long seed) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      int shards = partitioning.numPartitions();
      return Rdds.mapPartitions(
          new Batches(input.output()).rowsOf(input),
          Block.class,
          (_, batches) ->
              Block.route(
                  batches,
                  shards,
                  rows -> {
                    int[] partitions = Entries.shardsOf(type.encode(rows.child(0)), seed, shards);
                    Arrays.setAll(partitions, row -> partitionOf(partitions[row], shards));
                    return partitions;
                  }));
    }

    Entries entries(Column rows) {
      return Entries.of(
          type.encode(rows.child(0)), rows.childCount() > 1 ? rows.child(1) : null, seed);
    }

    @Override
    public String toString() {
      return "by shard";
    }
  }

  /** What a task made of its keys: a shard, a conflict, or nothing because they were too many. */
  private record Outcome(@Nullable Shard shard, @Nullable Entries conflict, boolean hasNull)
      implements Serializable {}

  /** What the driver learns of an {@link Outcome} before it fetches any. */
  private record Report(double bytes, boolean hasNull) implements Serializable {}

  ShardedBuild(BlockExchangeExec keys, long maxBytes) {
    this.route = (ByShard) keys.route();
    this.keys = keys;
    this.maxBytes = maxBytes;
  }

  /** Neighbouring partitions make up one shard, so there may be more than turn out to be needed. */
  static SparkPlan exchange(DataType keyType, SparkPlan rows, long estimatedBytes, long maxBytes) {
    int partitions =
        Math.min(shardsFor(maxBytes), Math.max(MIN_PARTITIONS, 2 * shardsFor(estimatedBytes)));
    return BlockExchangeExec.fixed(
        new ByShard(new KeyType(keyType), DRIVER_SEED), partitions, rows);
  }

  static boolean isItsExchange(BlockExchangeExec exchange) {
    return exchange.route() instanceof ByShard;
  }

  /**
   * With half as many shards, s and s + half are one. Reversing their bits makes them neighbours.
   */
  private static int partitionOf(int shard, int shards) {
    return Integer.reverse(shard) >>> Integer.numberOfLeadingZeros(shards - 1);
  }

  private static int shardsFor(long bytes) {
    long needed = Math.clamp(bytes / SHARD_BYTES, 1, CuckooTable.MAX_SHARDS);
    return Integer.highestOneBit(2 * (int) needed - 1);
  }

  TableRecipe.Built run() {
    // Adaptive execution has done this already.
    Threads.await(keys.submitShuffleJob());
    long parallel = Math.min(keys.numMappers(), keys.sparkContext().defaultParallelism());
    int shards =
        keys.blockBytes() <= SINGLE_TASK_BYTES
            ? 1
            : Math.min(
                keys.numPartitions(),
                shardsFor(Math.max(keys.blockBytes(), parallel * SHARD_BYTES)));
    // Hashing spreads keys evenly, so twice a shard's share means that the whole is too large.
    long shardLimit = maxBytes / Math.max(1, shards / 2);
    ByShard type = route;
    Entries none = route.entries(new Batches(keys.output()).noRows());
    RDD<Column> input = keys.batches(keys.inStretches(shards));
    RDD<Parcel<Outcome>> built =
        Rdds.mapPartitions(
            input,
            Parcel.class,
            (_, batches) -> Rdds.single(buildShard(type, none, batches, shardLimit)));
    built.persist(StorageLevel.MEMORY_AND_DISK());
    try {
      List<Parcel<Report>> reports = built.toJavaRDD().map(ShardedBuild::report).collect();
      boolean hasNull = reports.stream().anyMatch(report -> report.contents().hasNull);
      if (reports.stream().mapToDouble(report -> report.contents().bytes).sum()
          > (double) maxBytes) {
        return new TableRecipe.Built(null, keys.rows(), hasNull);
      }
      List<Shard> fetched = new ArrayList<>();
      for (int i = 0; i < shards; i++) {
        Outcome outcome = fetch(built, partitionOf(i, shards));
        if (outcome.conflict != null) {
          throw conflict(input, outcome.conflict);
        }
        fetched.add(Objects.requireNonNull(outcome.shard));
      }
      return new TableRecipe.Built(KeySet.of(fetched, hasNull, route.seed), keys.rows(), hasNull);
    } finally {
      built.unpersist(false);
    }
  }

  private static Parcel<Report> report(Parcel<Outcome> built) {
    Outcome outcome = built.contents();
    boolean tooLarge = outcome.shard == null && outcome.conflict == null;
    return new Parcel<>(
        new Report(
            tooLarge ? Double.POSITIVE_INFINITY : (double) built.estimatedSize(), outcome.hasNull),
        0);
  }

  private static Parcel<Outcome> buildShard(
      ByShard type, Entries none, scala.collection.Iterator<Column> batches, long limit) {
    List<Entries> parts = new ArrayList<>(List.of(none));
    boolean hasNull = false;
    long bytes = 0;
    long compactAt = 2 * SHARD_BYTES;
    try {
      while (batches.hasNext()) {
        Column rows = batches.next();
        parts.add(type.entries(rows));
        hasNull |= rows.child(0).nulls() != null;
        bytes += parts.getLast().bytes();
        // Dropping repeats now and then keeps memory in step with the distinct keys.
        if (bytes > compactAt) {
          parts = new ArrayList<>(List.of(ShardBuilder.distinct(Entries.concat(parts))));
          bytes = parts.get(0).bytes();
          compactAt = Math.max(compactAt, 2 * bytes);
          if (bytes > limit) {
            return new Parcel<>(
                new Outcome(
                    null, null, hasNull || batches.exists(rest -> rest.child(0).nulls() != null)),
                0);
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

  /** Tables may hold keys in encoded form, so the error finds the key again in the exchange. */
  private RuntimeException conflict(RDD<Column> input, Entries entry) {
    KeyType type = route.type;
    Parcel<Column> key =
        input
            .toJavaRDD()
            .flatMap(rows ->
                type.find(rows.child(0), entry).map(found -> new Parcel<>(found, 0)).stream()
                    .iterator())
            .first();
    return LookupCalls.conflict(type.type(), key.contents());
  }
}
