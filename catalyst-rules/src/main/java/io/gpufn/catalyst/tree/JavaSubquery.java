package io.gpufn.catalyst.tree;

import static io.gpufn.catalyst.tree.Scala.seq;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** The base of our subqueries, which give one row to the driver. */
public abstract class JavaSubquery extends BaseSubqueryExec implements Node {
  private static final long serialVersionUID = 1;

  @Override
  public final Seq<SparkPlan> children() {
    return seq(child());
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    throw new IllegalStateException("A subquery is only ever collected");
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
