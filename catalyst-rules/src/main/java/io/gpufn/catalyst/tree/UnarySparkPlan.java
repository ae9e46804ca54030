package io.gpufn.catalyst.tree;

import static io.gpufn.catalyst.tree.Scala.seq;

import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** The base of our physical operators with one input. */
public abstract class UnarySparkPlan extends JavaSparkPlan {
  private static final long serialVersionUID = 1;

  protected final SparkPlan child;

  protected UnarySparkPlan(SparkPlan child) {
    this.child = child;
  }

  protected abstract SparkPlan withChild(SparkPlan newChild);

  public final SparkPlan child() {
    return child;
  }

  @Override
  public final Seq<SparkPlan> children() {
    return seq(child);
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withChild(children.head());
  }
}
