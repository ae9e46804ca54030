package io.gpufn.catalyst;

import io.gpufn.bridge.Errors;
import io.gpufn.catalyst.call.JoinKeys;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.onehot.OneHotIndices;
import io.gpufn.catalyst.scan.PlanWindowScans;
import io.gpufn.catalyst.shuffle.RowKeys;
import io.gpufn.catalyst.topk.AggregateRewrite;
import io.gpufn.catalyst.tree.Trees;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;

/** Our optimizer rules. They run after all of Spark's, on the plan that would be executed. */
final class LastRules extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    // A cloned session, such as a stream's, shares this rule with its parent.
    SparkSession session = SparkSession.active();
    if (Trees.mayHoldOurs(plan)
        && Settings.BACKEND.get() == Settings.Backend.GPU
        && !Installation.hasExtension(session)
        && !RapidsSwap.isPluginActive(session)) {
      throw Errors.noGpu(
          "a GPU needs io.gpufn.GpuFnExtensions in spark.sql.extensions when the session starts");
    }
    LogicalPlan result = Trees.mayHoldOurs(plan) ? planCalls(session, plan) : plan;
    RowLayout.mark(session, result);
    return result;
  }

  private static LogicalPlan planCalls(SparkSession session, LogicalPlan plan) {
    // Dynamic pruning has copied one side of a join, and works only while the two stay equal.
    LogicalPlan result =
        Trees.rewrite(
            plan,
            TreePattern.DYNAMIC_PRUNING_SUBQUERY(),
            operator ->
                Trees.rewriteExpressions(
                    operator,
                    node ->
                        node instanceof DynamicPruningSubquery copy
                            ? copy.withNewPlan(planCalls(session, copy.plan()))
                            : node));
    result = RowKeys.pullOut(result);
    result = OneHotIndices.apply(result);
    result = JoinKeys.pullOut(result);
    result = AggregateRewrite.apply(result);
    result = PlanWindowScans.apply(session, result);
    return RapidsSwap.apply(session, result);
  }
}
