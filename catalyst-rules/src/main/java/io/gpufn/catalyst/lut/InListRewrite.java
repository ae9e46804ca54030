package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.bridge.Types;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/**
 * Replaces long IN lists, which Spark probes as a set of boxed values, by lookups. It runs on the
 * physical plan, where the scans below have taken their own copy of the list to prune by.
 */
public final class InListRewrite {
  private InListRewrite() {}

  public static SparkPlan apply(SparkSession session, SparkPlan plan) {
    if (!plan.containsPattern(TreePattern.INSET()) || !Rewrites.areOn(session)) {
      return plan;
    }
    return Trees.rewrite(
        plan,
        TreePattern.INSET(),
        operator ->
            operator instanceof FilterExec
                    || operator instanceof ProjectExec
                    || operator instanceof HashAggregateExec
                ? Trees.rewriteExpressions(operator, InListRewrite::rewrite)
                : operator);
  }

  private static Expression rewrite(Expression expression) {
    if (!(expression instanceof InSet list) || !gains(list)) {
      return expression;
    }
    DataType type = list.child().dataType();
    Column members = Layout.of(type).column(new GenericArrayData(list.hset().toList()));
    SharedTable table = SharedTable.ofConstant(LookupCalls.table(type, members, null), members);
    Expression call =
        new KernelCall(LookupCalls.contains(type).withTable(table), seq(list.child()));
    return list.nullable() ? call : new KnownNotNull(call);
  }

  /** Floats are left alone: Spark's own answer for NaN depends on how it evaluates the list. */
  private static boolean gains(InSet list) {
    DataType type = list.child().dataType();
    boolean plain =
        type instanceof IntegralType
            || type instanceof DatetimeType
            || (type instanceof StringType && !Types.isCollated(type));
    boolean becomesSwitch =
        plain
            && Layout.of(type).kind().compareTo(Kind.INT) <= 0
            && list.hset().size() <= SQLConf.get().optimizerInSetSwitchThreshold();
    return plain && !becomesSwitch && list.hset().nonEmpty();
  }
}
