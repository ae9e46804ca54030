package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.cudf.RapidsUdfs;
import io.gpufn.rows.RowUdf;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import scala.Option;

/**
 * Under the RAPIDS Accelerator, turns calls into UDFs with a cuDF body: the one hook through which
 * the plugin hands its device columns to outside code.
 */
public final class RapidsSwap {
  private static final String PLUGIN_RULES = "com.nvidia.spark.rapids.ColumnarOverrideRules";

  private RapidsSwap() {}

  /** Whether the plugin plans this session's queries. Its jar being present proves nothing. */
  public static boolean isPluginActive(SparkSession session) {
    return session
            .sessionState()
            .columnarRules()
            .exists(rule -> rule.getClass().getName().equals(PLUGIN_RULES))
        && Boolean.parseBoolean(session.conf().get("spark.rapids.sql.enabled", "true").trim());
  }

  public static LogicalPlan apply(SparkSession session, LogicalPlan plan) {
    if (!Trees.mayHoldOurs(plan)
        || Settings.BACKEND.get() == Settings.Backend.CPU
        || !isPluginActive(session)) {
      return plan;
    }
    return Trees.rewriteOurs(
        plan, operator -> Trees.rewriteExpressions(operator, RapidsSwap::swap));
  }

  /** Why the call cannot run on cuDF columns, if it cannot. */
  public static Optional<String> obstacle(KernelCall call) {
    if (!RapidsUdfs.isPluginPresent()) {
      return Optional.of(
          "the RAPIDS Accelerator's classes are not visible from gpufn's class loader");
    }
    return Optional.ofNullable(call.call().jvmOnlyReason())
        .or(() ->
            call.call().fitsCudf() ? Optional.empty() : Optional.of("its types have no cuDF path"));
  }

  private static Expression swap(Expression expression) {
    if (expression instanceof RarelyEvaluated) {
      // The plugin does not know the marker, and would run all that it holds on the CPU.
      return expression.children().head();
    }
    if (!(expression instanceof KernelCall call) || obstacle(call).isPresent()) {
      return expression;
    }
    return new ScalaUDF(
        RapidsUdfs.scalaFunction(new RowUdf(call.runner())),
        call.dataType(),
        call.children(),
        seq(),
        Option.empty(),
        Option.apply(call.prettyName()),
        true,
        true);
  }
}
