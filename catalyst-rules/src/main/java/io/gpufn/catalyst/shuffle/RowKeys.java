package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.optimizer.ColumnPruning;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/**
 * Computes the random key of an unkeyed sample in a projection of its own. The call is then a pure
 * function of its row, and draws the same whether it runs row by row, in batches or under the
 * RAPIDS Accelerator, which evaluate a CASE differently.
 */
public final class RowKeys {
  private RowKeys() {}

  public static LogicalPlan pullOut(LogicalPlan plan) {
    LogicalPlan keyed = Trees.rewriteOurs(plan, RowKeys::pullOutOf);
    // A scan reads whatever a random projection passes on, so that must be no more than is used.
    return keyed.fastEquals(plan) ? plan : ColumnPruning.apply(keyed);
  }

  private static LogicalPlan pullOutOf(LogicalPlan operator) {
    // An aggregate is left alone: it draws once for each group, not for each row of its input.
    if (!(operator instanceof Project
        || operator instanceof Filter
        || operator instanceof Generate)) {
      return operator;
    }
    List<Alias> keys = new ArrayList<>();
    LogicalPlan rewritten =
        Trees.rewriteOutsideLambdas(
            operator,
            node ->
                node instanceof KernelCall call && call.prettyName().equals(ShuffleCalls.SAMPLE)
                    ? call.mapChildren(child -> child instanceof Rand ? add(keys, child) : child)
                    : node);
    if (keys.isEmpty()) {
      return operator;
    }
    LogicalPlan keyed =
        rewritten.withNewChildren(seq(Trees.extend(operator.children().head(), keys)));
    return keyed.output().size() == operator.output().size()
        ? keyed
        : Trees.project(operator.output(), keyed);
  }

  private static Expression add(List<Alias> keys, Expression random) {
    Alias key = Trees.alias(random, "row_key");
    keys.add(key);
    return key.toAttribute();
  }
}
