package io.gpufn.shims;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.FunctionSignature;
import org.apache.spark.sql.catalyst.plans.logical.NamedParametersSupport;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** Stands in for what Spark 4.1 changed. */
public final class Spark41 {
  private Spark41() {}

  public static Seq<Expression> rearrange(
      FunctionSignature signature, Seq<Expression> arguments, String function) {
    return NamedParametersSupport.defaultRearrange(signature, arguments, function);
  }

  public static String prettySql(Expression expression) {
    return org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(expression);
  }

  public static Enumeration.Value evalMode(Sum sum) {
    return sum.evalMode();
  }

  /** Under ANSI, {@code a[i]} misreads a NULL array unless its type allows NULL elements. */
  public static DataType ofNullableResult(DataType type) {
    return type instanceof ArrayType ? type.asNullable() : type;
  }
}
