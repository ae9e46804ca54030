package io.gpufn.catalyst.tree;

import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/** The base of our physical operators. */
public abstract class JavaSparkPlan extends SparkPlan implements Node {
  private static final long serialVersionUID = 1;

  @Override
  public boolean equals(@Nullable Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
