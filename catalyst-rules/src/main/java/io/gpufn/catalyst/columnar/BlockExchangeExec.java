package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.JavaShuffleExchange;
import io.gpufn.catalyst.tree.Lazy;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_NUM$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.concurrent.Future;
import scala.concurrent.Future$;

/**
 * Sends rows through Spark's shuffle as blocks of columns. To Spark it is a shuffle of rows like
 * its own, with the same statistics; our operators read the blocks instead, through {@link
 * Batches}.
 */
public final class BlockExchangeExec extends JavaShuffleExchange {
  private static final long serialVersionUID = 1;
  private static final String ROWS = "numOutputRows";
  private static final String ROW_BYTES = "dataSize";
  private static final String BLOCK_BYTES = "blockSize";

  private final Route route;
  private final Partitioning partitioning;
  private final ShuffleOrigin origin;

  private final transient Lazy<Metrics> metrics = new Lazy<>(this::newMetrics);
  private final transient Lazy<ShuffleDependency<Object, InternalRow, InternalRow>> dependency =
      new Lazy<>(this::newDependency);

  private record Metrics(
      scala.collection.immutable.Map<String, SQLMetric> own,
      scala.collection.immutable.Map<String, SQLMetric> read,
      scala.collection.immutable.Map<String, SQLMetric> write) {}

  public BlockExchangeExec(
      Route route, Partitioning partitioning, ShuffleOrigin origin, SparkPlan child) {
    super(child);
    this.route = route;
    this.partitioning = partitioning;
    this.origin = origin;
  }

  /** An exchange whose partitions adaptive execution leaves as they are. */
  public static BlockExchangeExec fixed(Route route, int partitions, SparkPlan child) {
    return new BlockExchangeExec(
        route, new UnknownPartitioning(partitions), REPARTITION_BY_NUM$.MODULE$, child);
  }

  public static Optional<BlockExchangeExec> readBy(SparkPlan plan) {
    return readBy(plan, BlockExchangeExec.class);
  }

  @Override
  public List<Object> fields() {
    return List.of(route, partitioning, origin, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new BlockExchangeExec(route, partitioning, origin, newChild);
  }

  public Route route() {
    return route;
  }

  @Override
  public String nodeName() {
    return "GpuFnExchange";
  }

  @Override
  public Partitioning outputPartitioning() {
    return partitioning;
  }

  @Override
  public ShuffleOrigin shuffleOrigin() {
    return origin;
  }

  @Override
  public Option<Object> advisoryPartitionSize() {
    return Option.empty();
  }

  @Override
  public int numPartitions() {
    return partitioning.numPartitions();
  }

  @Override
  public int numMappers() {
    return dependency.get().rdd().getNumPartitions();
  }

  @Override
  public int shuffleId() {
    return dependency.get().shuffleId();
  }

  private Metrics newMetrics() {
    SparkContext context = sparkContext();
    return new Metrics(
        Scala.map(
            Map.of(
                ROWS, SQLMetrics.createMetric(context, "number of output rows"),
                ROW_BYTES, SQLMetrics.createSizeMetric(context, "data size", -1),
                BLOCK_BYTES, SQLMetrics.createSizeMetric(context, "data size in blocks", -1))),
        SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context),
        SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(context));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    Metrics all = metrics.get();
    return scala.collection.immutable.Map$.MODULE$.from(
        all.own.iterator().concat(all.read::iterator).concat(all.write::iterator));
  }

  @Override
  public Statistics runtimeStatistics() {
    return Trees.statistics(longMetric(ROW_BYTES).value(), rows());
  }

  /** How many rows were sent, once the exchange has finished. */
  public long rows() {
    return longMetric(ROWS).value();
  }

  /** The size of the blocks before compression, once the exchange has finished. */
  public long blockBytes() {
    return longMetric(BLOCK_BYTES).value();
  }

  private ShuffleDependency<Object, InternalRow, InternalRow> newDependency() {
    SQLMetric rows = longMetric(ROWS);
    SQLMetric rowBytes = longMetric(ROW_BYTES);
    RDD<Product2<Object, InternalRow>> records =
        Rdds.mapPartitions(
            route.blocks(child, partitioning),
            Product2.class,
            (_, blocks) ->
                blocks.map(block -> {
                  rows.add(block.rows());
                  rowBytes.add(block.rowBytes());
                  return new Tuple2<>(block.partition(), block.toRow());
                }));
    boolean retriesOnMismatch = conf().shuffleChecksumMismatchFullRetryEnabled();
    boolean checks = retriesOnMismatch || conf().shuffleOrderIndependentChecksumEnabled();
    return new ShuffleDependency<>(
        records,
        new HashPartitioner(numPartitions()),
        new UnsafeRowSerializer(2, longMetric(BLOCK_BYTES)),
        Option.empty(),
        Option.empty(),
        false,
        ShuffleExchangeExec.createShuffleWriteProcessor(metrics.get().write),
        Stream.generate(Block.Checksum::new)
            .limit(checks ? numPartitions() : 0)
            .toArray(RowBasedChecksum[]::new),
        retriesOnMismatch,
        conf().shuffleChecksumMismatchQueryLevelRollbackEnabled(),
        Scala.tag(Object.class),
        Scala.tag(InternalRow.class),
        Scala.tag(InternalRow.class));
  }

  @Override
  public Future<MapOutputStatistics> mapOutputStatisticsFuture() {
    return numMappers() == 0
        ? Future$.MODULE$.successful(null)
        : sparkContext().submitMapStage(dependency.get());
  }

  /** The blocks as the shuffle carries them, with a partition for each spec. */
  RDD<InternalRow> blocks(Stream<? extends ShufflePartitionSpec> specs) {
    return new ShuffledRowRDD(
        dependency.get(), metrics.get().read, specs.toArray(ShufflePartitionSpec[]::new));
  }

  /** The rows in batches, with a partition for each spec. */
  public RDD<Column> batches(Stream<? extends ShufflePartitionSpec> specs) {
    return Rdds.mapPartitions(
        blocks(specs), Column.class, (_, blocks) -> blocks.map(Block::rowsOf));
  }

  /** Specs that read all partitions in so many equal stretches. */
  public Stream<ShufflePartitionSpec> inStretches(int count) {
    int each = numPartitions() / count;
    return IntStream.range(0, count).mapToObj(i -> partitions(i * each, (i + 1) * each));
  }

  static ShufflePartitionSpec partitions(int from, int to) {
    return new CoalescedPartitionSpec(from, to, Option.empty());
  }

  @Override
  public RDD<InternalRow> getShuffleRDD(ShufflePartitionSpec[] specs) {
    return Batches.toSparkRows(batches(Stream.of(specs)), output());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return Batches.toSparkRows(batches(inStretches(numPartitions())), output());
  }
}
