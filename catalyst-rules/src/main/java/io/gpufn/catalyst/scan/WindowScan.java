package io.gpufn.catalyst.scan;

import io.gpufn.catalyst.columnar.Block;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Adds a column for each {@link ScanWindowFunction}, scanned in order within each group. */
public final class WindowScan extends UnaryLogicalPlan {
  /** One task scans this much in the time that the stages of a spread scan take to start. */
  private static final long SMALL_BYTES = 16 << 20;

  /**
   * Spreading is about three times the work, so it needs more cores, or else a sort that spills.
   */
  private static final int MIN_SPREAD_CORES = 4;

  private static final long ONE_SORT_BYTES = 256 << 20;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final Seq<Expression> scans;
  private final Seq<Attribute> results;

  public WindowScan(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      Seq<Expression> scans,
      Seq<Attribute> results,
      LogicalPlan child) {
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
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new WindowScan(groups, order, scans, results, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(child.output(), results);
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    int ranges =
        Math.min(conf().defaultNumShufflePartitions(), Block.maxPartitions(child.schema()));
    long oneTaskBytes =
        plannedChild.sparkContext().defaultParallelism() < MIN_SPREAD_CORES
            ? ONE_SORT_BYTES
            : SMALL_BYTES;
    boolean mayCoalesce =
        conf().adaptiveExecutionEnabled() && conf().coalesceShufflePartitionsEnabled();
    boolean spreads =
        groups.isEmpty()
            && ranges > 1
            && !(mayCoalesce && Trees.estimatedBytes(child) <= oneTaskBytes);
    SparkPlan input =
        spreads
            ? SpreadScan.exchanges(order, scans, ranges, plannedChild, child.output())
            : plannedChild;
    return new WindowScanExec(groups, order, scans, results, spreads, input);
  }
}
