package io.gpufn.shims;

import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.CollationTypeCoercion;
import org.apache.spark.sql.catalyst.expressions.CollationKey;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;
import scala.collection.immutable.Seq;

/** What Spark 4.0 added or changed. */
public final class Spark40 {
  private Spark40() {}

  /** Whether this is a string type whose equal values may have different bytes. */
  public static boolean isCollated(DataType type) {
    return type instanceof StringType text && !text.supportsBinaryEquality();
  }

  /** Bytes that compare as the text does in its collation. */
  public static byte[] sortKey(StringType type, UTF8String text) {
    return CollationFactory.fetchCollation(type.collationId()).sortKeyFunction.apply(text);
  }

  public static boolean isCollationKey(Expression expression) {
    return expression instanceof CollationKey;
  }

  /** The comparison with its operands in one collation. */
  public static Expression coerceCollations(Expression comparison) {
    return CollationTypeCoercion.apply(comparison);
  }

  public static boolean isThrowable(Expression expression) {
    return expression.throwable();
  }

  public static boolean hasHint(Window window) {
    return window.hint().isDefined();
  }

  public static boolean hasRepartitioning(FunctionTableSubqueryArgumentExpression table) {
    return table.hasRepartitioning();
  }

  public static Aggregate aggregate(
      Seq<Expression> groups, Seq<NamedExpression> columns, LogicalPlan child) {
    return new Aggregate(groups, columns, child, Option.empty());
  }

  public static ScalarSubquery scalarSubquery(LogicalPlan plan, Seq<Expression> none, ExprId id) {
    return new ScalarSubquery(plan, none, id, none, Option.empty(), Option.empty(), Option.empty());
  }

  /** The rows as a subquery. */
  public static Column scalar(Dataset<?> rows) {
    return rows.scalar();
  }

  public static Column column(Expression expression) {
    return ExpressionUtils.column(expression);
  }

  /** Adds a rule that runs before any name is resolved. */
  public static void injectEarlyRule(SparkSessionExtensions extensions, Rule<LogicalPlan> rule) {
    extensions.injectHintResolutionRule(session -> rule);
  }
}
