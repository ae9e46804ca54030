package io.gpufn.catalyst.topk;

import io.gpufn.bridge.Cancellation;
import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.columnar.ColumnarSparkPlan;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.topk.BestRows;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Runs {@link Thin} within each task. */
public final class ThinExec extends ColumnarSparkPlan {
  private static final long serialVersionUID = 1;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final long k;

  public ThinExec(Seq<Attribute> groups, Seq<SortOrder> order, long k, SparkPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.k = k;
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, k, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new ThinExec(groups, order, k, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public String nodeName() {
    return "GpuFnThin";
  }

  @Override
  protected String placement() {
    return "backend=jvm (one comparison a row costs less than a copy to a GPU)";
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  protected RDD<Column> executeRows() {
    SortKeys keys = SortKeys.of(output(), SortKeys.groupsThen(groups, order), false);
    int groupKeys = groups.size();
    long wanted = k;
    return Rdds.mapPartitions(
        new Batches(output()).rowsOf(child),
        Column.class,
        (partition, rows) ->
            thin(keys.extend(rows, partition), new BestRows(keys.order(), groupKeys, wanted)));
  }

  private static scala.collection.Iterator<Column> thin(
      scala.collection.Iterator<Column> batches, BestRows best) {
    return Rdds.iterator(() -> {
      while (batches.hasNext()) {
        Cancellation.check();
        Optional<Column> overflow = best.offer(batches.next());
        if (overflow.isPresent()) {
          return overflow.get();
        }
      }
      return best.finish().orElse(null);
    });
  }
}
