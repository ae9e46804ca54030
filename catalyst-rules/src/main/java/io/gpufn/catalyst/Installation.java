package io.gpufn.catalyst;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.exec.PlaceCalls;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.function.SqlTableFunction;
import io.gpufn.catalyst.lut.JoinRewrite;
import io.gpufn.catalyst.lut.LookupJoinExec;
import io.gpufn.catalyst.lut.PruneFiles;
import io.gpufn.catalyst.scan.ScanWindowFunction;
import io.gpufn.catalyst.scan.WindowArgument;
import io.gpufn.catalyst.scan.WindowRewrite;
import io.gpufn.catalyst.table.LambdaSubqueries;
import io.gpufn.catalyst.table.TableSubqueries;
import io.gpufn.catalyst.topk.TopKRewrites;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.internal.SessionState;
import org.slf4j.LoggerFactory;
import scala.Tuple3;
import scala.collection.immutable.Seq;

/** Adds the functions and their rules to a session, at its start or while it runs. */
public final class Installation {
  private Installation() {}

  /** Everything, for a session that is being built. */
  public static void inject(SparkSessionExtensions extensions) {
    for (SqlFunction function : Functions.SCALAR) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.name()),
              function.help().info(function.name()),
              function::build));
    }
    for (SqlTableFunction function : Functions.TABLE) {
      extensions.injectTableFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.name()),
              function.help().info(function.name()),
              function::build));
    }
    Set<String> names =
        Functions.SCALAR.stream().map(SqlFunction::name).collect(Collectors.toSet());
    extensions.injectHintResolutionRule(_ -> LambdaSubqueries.hoisting(names));
    extensions.injectHintResolutionRule(_ -> WindowArgument.marking());
    extensions.injectResolutionRule(session -> LambdaSubqueries.restoring());
    extensions.injectPostHocResolutionRule(session -> LambdaSubqueries.unveiling());
    extensions.injectPostHocResolutionRule(session -> Scala.asRule(ScanWindowFunction::check));
    extensions.injectPlannerStrategy(session -> new Planning());
    extensions.injectQueryStagePrepRule(session ->
        Scala.asRule(plan -> UseBlockExchanges.apply((SparkSession) session, plan, true)));
    extensions.injectQueryStageOptimizerRule(_ -> Scala.asRule(TableSubqueries::finishFirst));
    extensions.injectColumnar(session -> new Placing((SparkSession) session));
    // The optimizer's last batch has no hook but the session's list of extra rules. Spark asks for
    // our other rules before it reads that list, for each query.
    extensions.injectOptimizerRule(session -> {
      addLastRules((SparkSession) session);
      return Scala.asRule(plan -> plan);
    });
  }

  /** What a running session can still take: no analyzer rules, and no columnar rule. */
  public static void register(SparkSession session) {
    if (hasExtension(session)) {
      return;
    }
    SessionState state = session.sessionState();
    for (SqlFunction function : Functions.SCALAR) {
      state
          .functionRegistry()
          .registerFunction(
              FunctionRegistry$.MODULE$.builtinFunctionIdentifier(function.name()),
              function.help().info(function.name()),
              function::build);
    }
    for (SqlTableFunction function : Functions.TABLE) {
      state
          .tableFunctionRegistry()
          .registerFunction(
              FunctionRegistry$.MODULE$.builtinFunctionIdentifier(function.name()),
              function.help().info(function.name()),
              function::build);
    }
    addLastRules(session);
    ExperimentalMethods extras = session.experimental();
    synchronized (extras) {
      if (!extras.extraStrategies().exists(Planning.class::isInstance)) {
        extras.extraStrategies_$eq(Scala.concat(extras.extraStrategies(), seq(new Planning())));
        LoggerFactory.getLogger(Installation.class)
            .warn(
                "gpufn was added to a running session. CUDA, the rewrites, a subquery inside a lambda and prefix_scan OVER of array values need io.gpufn.GpuFnExtensions in spark.sql.extensions.");
      }
    }
  }

  public static boolean hasExtension(SparkSession session) {
    return session.sessionState().columnarRules().exists(Placing.class::isInstance);
  }

  private static void addLastRules(SparkSession session) {
    ExperimentalMethods extras = session.experimental();
    synchronized (extras) {
      if (!extras.extraOptimizations().exists(LastRules.class::isInstance)) {
        extras.extraOptimizations_$eq(
            Scala.concat(extras.extraOptimizations(), seq(new LastRules())));
      }
    }
  }

  private static final class Planning extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
      return seq(
          switch (plan) {
            case UnaryLogicalPlan ours -> List.of(ours.plan(planLater(ours.child())));
            case Join join -> JoinRewrite.plan(SparkSession.active(), join).stream().toList();
            default -> List.<SparkPlan>of();
          });
    }
  }

  private static final class Placing extends ColumnarRule {
    private final SparkSession session;

    Placing(SparkSession session) {
      this.session = session;
    }

    /** Under adaptive execution this sees one stage, about which Spark has decided everything. */
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return Scala.asRule(plan -> {
        SparkPlan result = TableSubqueries.finishBeforeOverwrite(TableSubqueries.detach(plan));
        result = UseBlockExchanges.apply(session, LookupJoinExec.toCalls(result), false);
        if (Rewrites.areOn(session)) {
          result =
              result.transformUp(
                  Scala.rule(operator -> TopKRewrites.apply(WindowRewrite.apply(operator))));
        }
        return PruneFiles.apply(result);
      });
    }

    @Override
    public Rule<SparkPlan> postColumnarTransitions() {
      return new PlaceCalls(session);
    }
  }
}
