package io.gpufn.catalyst.tree;

import java.util.Optional;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.jspecify.annotations.Nullable;

/** The base of our exchanges, of which adaptive execution makes query stages. */
public abstract class JavaExchange extends Exchange implements Node {
  private static final long serialVersionUID = 1;

  protected final SparkPlan child;

  protected JavaExchange(SparkPlan child) {
    this.child = child;
  }

  /** The exchange that a plan reads, through any stage, reuse or coalescing of it. */
  public static <T extends JavaExchange> Optional<T> readBy(SparkPlan plan, Class<T> type) {
    return switch (plan) {
      case QueryStageExec stage -> readBy(stage.plan(), type);
      case ReusedExchangeExec reused -> readBy(reused.child(), type);
      case AQEShuffleReadExec read -> readBy(read.child(), type);
      default -> Optional.of(plan).filter(type::isInstance).map(type::cast);
    };
  }

  protected abstract SparkPlan withChild(SparkPlan newChild);

  @Override
  public final SparkPlan child() {
    return child;
  }

  @Override
  public final TreeNode<?> withNewChildInternal(TreeNode<?> newChild) {
    return withChild((SparkPlan) newChild);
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
