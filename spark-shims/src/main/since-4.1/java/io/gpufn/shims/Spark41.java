package io.gpufn.shims;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.FunctionSignature;
import org.apache.spark.sql.catalyst.plans.logical.NamedParametersSupport;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** What Spark 4.1 changed. */
public final class Spark41 {
  private Spark41() {}

  /** A call's arguments in the order of the parameters, with defaults filled in. */
  public static Seq<Expression> rearrange(
      FunctionSignature signature, Seq<Expression> arguments, String function) {
    return NamedParametersSupport.defaultRearrange(
        signature, arguments, function, SQLConf.get().resolver());
  }

  /** The expression as it names a column. */
  public static String prettySql(Expression expression) {
    return org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(expression, false);
  }

  public static Enumeration.Value evalMode(Sum sum) {
    return sum.evalContext().evalMode();
  }

  /** The type to declare for a result that may be NULL. */
  public static DataType ofNullableResult(DataType type) {
    return type;
  }
}
