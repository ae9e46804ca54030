package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.columnar.ColumnSorter;
import io.gpufn.catalyst.columnar.ColumnarSparkPlan;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.column.Column;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Runs {@link WindowScan}. Each task sorts and scans whole groups, which it gets as Spark's own
 * window would; or else it scans one range of a {@link SpreadScan}.
 */
public final class WindowScanExec extends ColumnarSparkPlan {
  private static final long serialVersionUID = 1;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final Seq<Expression> scans;
  private final Seq<Attribute> results;
  private final boolean isSpread;

  public WindowScanExec(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      Seq<Expression> scans,
      Seq<Attribute> results,
      boolean isSpread,
      SparkPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.scans = scans;
    this.results = results;
    this.isSpread = isSpread;
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, scans, results, isSpread, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new WindowScanExec(groups, order, scans, results, isSpread, newChild);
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
  public Seq<Distribution> requiredChildDistribution() {
    return isSpread ? super.requiredChildDistribution() : together(groups);
  }

  @Override
  public Partitioning outputPartitioning() {
    return isSpread ? super.outputPartitioning() : child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(SortKeys.groupsThen(groups, order));
  }

  @Override
  protected RDD<Column> executeRows() {
    WindowScans bound = new WindowScans(list(scans), child.output());
    if (isSpread) {
      return SpreadScan.scan(child, bound);
    }
    SortKeys keys = SortKeys.of(child.output(), list(outputOrdering()), false);
    int groupKeys = groups.size();
    int columns = child.output().size();
    return Rdds.mapPartitions(
        new Batches(child.output()).rowsOf(child),
        Column.class,
        (partition, rows) -> {
          scala.collection.Iterator<Column> sorted =
              ColumnSorter.sort(keys.extend(rows, partition), keys.order());
          return Rdds.iterator(
              new PartitionScan(bound, keys.order(), groupKeys, columns, sorted, List.of())::next);
        });
  }
}
