package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.AsColumns;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;

/**
 * Computes join keys that hold a call in a projection under the join. There the call can run in
 * batches or on a GPU, and its subquery is awaited, which a broadcast exchange would not do.
 */
public final class JoinKeys {
  private JoinKeys() {}

  public static LogicalPlan pullOut(LogicalPlan plan) {
    return Trees.rewriteOurs(
        plan,
        operator ->
            operator instanceof Join join && join.condition().isDefined() && !join.isStreaming()
                ? pullOutOf(join)
                : operator);
  }

  private static LogicalPlan pullOutOf(Join join) {
    AsColumns left = new AsColumns();
    AsColumns right = new AsColumns();
    List<Expression> terms = Trees.conjuncts(join.condition().get());
    List<Expression> rewritten = new ArrayList<>();
    for (Expression term : terms) {
      boolean equality = term instanceof EqualTo || term instanceof EqualNullSafe;
      if (equality
          && isOf(term.children().head(), join.left())
          && isOf(term.children().last(), join.right())) {
        rewritten.add(withKeys(term, left, right));
      } else if (equality
          && isOf(term.children().head(), join.right())
          && isOf(term.children().last(), join.left())) {
        rewritten.add(withKeys(term, right, left));
      } else {
        rewritten.add(term);
      }
    }
    return rewritten.equals(terms)
        ? join
        : Trees.project(
            join.output(),
            new Join(
                left.over(join.left()),
                right.over(join.right()),
                join.joinType(),
                Option.apply(Trees.allOf(rewritten)),
                join.hint()));
  }

  /** Whether an expression reads columns of one side of a join, and of that side only. */
  public static boolean isOf(Expression expression, LogicalPlan side) {
    return !expression.references().isEmpty() && expression.references().subsetOf(side.outputSet());
  }

  private static Expression withKeys(Expression equality, AsColumns first, AsColumns second) {
    return equality.withNewChildren(
        seq(key(equality.children().head(), first), key(equality.children().last(), second)));
  }

  private static Expression key(Expression key, AsColumns columns) {
    return key.exists(KernelCall.class::isInstance) ? columns.of(key) : key;
  }
}
