package io.gpufn.catalyst.function;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/** One SQL table function: its help text, and how a call becomes a plan. */
public record SqlTableFunction(
    String name,
    List<String> required,
    List<String> optional,
    SqlFunction.Help help,
    Function<Arguments, LogicalPlan> builder) {

  public LogicalPlan build(Seq<Expression> given) {
    return builder.apply(new Arguments(name, required, optional, given));
  }
}
