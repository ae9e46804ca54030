package io.gpufn.catalyst.topk;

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
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Runs {@link SelectBest}: each task sorts whole groups, and keeps the first k rows of each. */
public final class SelectBestExec extends ColumnarSparkPlan {
  private static final long serialVersionUID = 1;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final long k;
  private final SelectBest.Shape shape;
  private final Seq<Attribute> results;

  public SelectBestExec(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      long k,
      SelectBest.Shape shape,
      Seq<Attribute> results,
      SparkPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.k = k;
    this.shape = shape;
    this.results = results;
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, k, shape, results, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new SelectBestExec(groups, order, k, shape, results, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnSelectBest";
  }

  @Override
  protected String placement() {
    return "backend=jvm (the sort takes the time, and it has no GPU path)";
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(shape == SelectBest.Shape.ARRAYS ? groups : child.output(), results);
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return together(groups);
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(SortKeys.groupsThen(groups, shape == SelectBest.Shape.ARRAYS ? seq() : order));
  }

  @Override
  protected RDD<Column> executeRows() {
    SortKeys keys = SortKeys.of(child.output(), SortKeys.groupsThen(groups, order), false);
    FinalSelection selection =
        new FinalSelection(
            keys.order(),
            k,
            shape,
            child.output(),
            groups,
            Scala.transform(order, SortOrder::child));
    return Rdds.mapPartitions(
        new Batches(child.output()).rowsOf(child),
        Column.class,
        (partition, rows) ->
            selection.run(ColumnSorter.sort(keys.extend(rows, partition), keys.order())));
  }
}
