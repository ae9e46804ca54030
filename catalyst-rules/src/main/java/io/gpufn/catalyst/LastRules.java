package io.gpufn.catalyst;

import io.gpufn.bridge.Errors;
import io.gpufn.catalyst.call.JoinKeys;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.lut.JoinRewrite;
import io.gpufn.catalyst.onehot.OneHotIndices;
import io.gpufn.catalyst.scan.PlanWindowScans;
import io.gpufn.catalyst.shuffle.RowKeys;
import io.gpufn.catalyst.topk.TopKRewrites;
import io.gpufn.catalyst.tree.Trees;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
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
    LogicalPlan result = JoinRewrite.apply(session, RowKeys.pullOut(plan));
    result = OneHotIndices.apply(result);
    result = JoinKeys.pullOut(result);
    result = TopKRewrites.apply(session, result);
    result = PlanWindowScans.apply(session, result);
    return RapidsSwap.apply(session, result);
  }
}
