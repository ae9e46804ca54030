package io.gpufn.shims;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.collection.immutable.Seq;

/** Stands in for what Spark 4.0 added or changed. */
public final class Spark40 {
  private Spark40() {}

  public static boolean isCollated(DataType type) {
    return false;
  }

  public static byte[] sortKey(StringType type, UTF8String text) {
    return text.getBytes();
  }

  public static boolean isCollationKey(Expression expression) {
    return false;
  }

  public static Expression coerceCollations(Expression comparison) {
    return comparison;
  }

  public static boolean isThrowable(Expression expression) {
    return false;
  }

  public static boolean hasHint(Window window) {
    return false;
  }

  public static boolean hasRepartitioning(FunctionTableSubqueryArgumentExpression table) {
    return false;
  }

  public static Aggregate aggregate(
      Seq<Expression> groups, Seq<NamedExpression> columns, LogicalPlan child) {
    return new Aggregate(groups, columns, child);
  }

  public static ScalarSubquery scalarSubquery(LogicalPlan plan, Seq<Expression> none, ExprId id) {
    return new ScalarSubquery(plan, none, id, none, Option.empty(), Option.empty());
  }

  public static Column scalar(Dataset<?> rows) {
    ExprId id = NamedExpression$.MODULE$.newExprId();
    return column(
        scalarSubquery(
            rows.queryExecution().analyzed(), scala.collection.immutable.List.empty(), id));
  }

  public static Column column(Expression expression) {
    return new Column(expression);
  }

  /** There is no such hook. */
  public static void injectEarlyRule(SparkSessionExtensions extensions, Rule<LogicalPlan> rule) {}
}
