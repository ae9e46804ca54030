package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.exec.ColumnarSparkPlan;
import io.gpufn.catalyst.sort.BlockShuffle;
import io.gpufn.catalyst.sort.InputSample;
import io.gpufn.catalyst.sort.SortKeys;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.sort.RangeBounds;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Scans a window over any number of tasks. It samples the keys, range-partitions blocks of rows,
 * works out the value that enters each partition that starts inside a group, and then sorts and
 * scans all partitions at once.
 */
public final class WindowScanExec extends ColumnarSparkPlan {
  private static final long serialVersionUID = 1;

  /** A partition of this size sorts mostly in cache; smaller ones cost more in tasks. */
  private static final long SMALL_PARTITION_BYTES = 4 << 20;

  private static final long LARGE_PARTITION_BYTES = 256 << 20;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final Seq<Expression> scans;
  private final Seq<Attribute> results;

  public WindowScanExec(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      Seq<Expression> scans,
      Seq<Attribute> results,
      SparkPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.scans = scans;
    this.results = results;
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, scans, results, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new WindowScanExec(groups, order, scans, results, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnWindowScan";
  }

  @Override
  protected String placement() {
    return "backend=jvm (the sort takes the time, and it has no GPU path)";
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(child.output(), results);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(SortKeys.groupsThen(groups, order));
  }

  @Override
  protected RDD<Column> executeRows() {
    Batches batches = new Batches(child.output());
    RDD<Column> input = batches.rowsOf(child);
    List<ScanWindowFunction> functions =
        list(scans).stream().map(ScanWindowFunction.class::cast).toList();
    List<SortOrder> orders = new ArrayList<>(SortKeys.groupsThen(groups, order));
    int orderKeys = orders.size();
    // Ties must fall the same way whenever a partition is computed. Their place in the input
    // decides,
    // as in Spark; if a retry could change that, the scanned values do, and equal ones cannot
    // matter.
    boolean byArrival = input.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
    if (!byArrival) {
      list(AttributeSet.apply(scans).toSeq())
          .forEach(column -> orders.add(SortKeys.order(column, true, true)));
    }
    SortKeys keys = new SortKeys(child.output(), orders, byArrival);
    RDD<Column> rows = keys.extend(input);

    int cutKeys = keys.order().keys().size();
    if (functions.stream().anyMatch(function -> function.value().needsWholeGroups())) {
      cutKeys = groups.size();
    } else if (functions.stream().anyMatch(function -> function.value().peers())) {
      cutKeys = orderKeys;
    }
    InputSample sample =
        InputSample.of(
            rows,
            keys.extend(batches.noRows(), 0, 0),
            keys.order(),
            conf().defaultNumShufflePartitions());
    RangeBounds bounds =
        new RangeBounds(
            keys.order(),
            groups.size(),
            cutKeys,
            sample.keys(),
            sample.weights(),
            partitions(sample.bytes()));
    RDD<BlockShuffle.Block> blocks =
        BlockShuffle.exchange(rows, bounds.partitions(), bounds::partitionsOf);

    PartitionScan scan =
        new PartitionScan(functions, child.output(), keys.order(), groups.size(), orderKeys);
    boolean repeatable =
        child.deterministic()
            && !input.outputDeterministicLevel().equals(DeterministicLevel.INDETERMINATE());
    List<PartitionScan.Entry> entries = Carries.of(blocks, bounds, scan, repeatable);
    return Rdds.mapPartitions(
        blocks, Column.class, (partition, received) -> scan.run(received, entries.get(partition)));
  }

  /** Spark's setting; fewer for a small input if it may coalesce, and more for a huge one. */
  private int partitions(double bytes) {
    double wanted = conf().defaultNumShufflePartitions();
    if (conf().adaptiveExecutionEnabled() && conf().coalesceShufflePartitionsEnabled()) {
      wanted =
          Math.max(Math.min(wanted, bytes / SMALL_PARTITION_BYTES), bytes / LARGE_PARTITION_BYTES);
    }
    return (int) Math.max(1, Math.ceil(wanted));
  }
}
