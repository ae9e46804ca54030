package io.gpufn.catalyst.shuffle;

import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** Exactly k of the child's rows, or all if there are fewer. */
public final class SampleRows extends UnaryLogicalPlan {
  private final long k;
  private final long seed;

  public SampleRows(long k, long seed, LogicalPlan child) {
    super(child);
    this.k = k;
    this.seed = seed;
  }

  @Override
  public List<Object> fields() {
    return List.of(k, seed, child);
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new SampleRows(k, seed, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Option<Object> maxRows() {
    return Option.apply(k);
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    return new SampleRowsExec(k, seed, plannedChild);
  }
}
