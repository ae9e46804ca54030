package io.gpufn.catalyst.topk;

import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Drops most rows that cannot be among the first k of their group. It is an operator of its own so
 * that adaptive execution takes the shuffle's statistics for its output, not for the selection's.
 */
public final class Thin extends UnaryLogicalPlan {
  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final long k;

  public Thin(Seq<Attribute> groups, Seq<SortOrder> order, long k, LogicalPlan child) {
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
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new Thin(groups, order, k, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    return new ThinExec(groups, order, k, plannedChild);
  }
}
