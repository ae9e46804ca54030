package io.gpufn.catalyst.tree;

import static io.gpufn.catalyst.tree.Scala.seq;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** The base of our logical operators. */
public abstract class UnaryLogicalPlan extends LogicalPlan implements Node {
  protected final LogicalPlan child;

  protected UnaryLogicalPlan(LogicalPlan child) {
    this.child = child;
  }

  protected abstract LogicalPlan withChild(LogicalPlan newChild);

  /** The physical operator, over a child that is planned later. */
  public abstract SparkPlan plan(SparkPlan plannedChild);

  public final LogicalPlan child() {
    return child;
  }

  @Override
  public final Seq<LogicalPlan> children() {
    return seq(child);
  }

  @Override
  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return withChild(children.head());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
