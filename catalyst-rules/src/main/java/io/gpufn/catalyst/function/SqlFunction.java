package io.gpufn.catalyst.function;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.WindowFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import scala.collection.immutable.Seq;

/** One SQL function: its help text, and how a call becomes an expression. */
public record SqlFunction(
    String name,
    List<String> required,
    List<String> optional,
    Help help,
    Function<Arguments, Expression> builder) {

  /**
   * The text of {@code DESCRIBE FUNCTION EXTENDED}.
   *
   * @param examples lines of {@code > query;}, each followed by its rows; tests run them
   */
  public record Help(String usage, String arguments, String examples) {
    public ExpressionInfo info(String name) {
      return new ExpressionInfo(
          "io.gpufn.GpuFn",
          null,
          name,
          "\n" + usage.indent(4),
          "\n    Arguments:\n" + arguments.indent(6) + "  ",
          "\n    Examples:\n" + examples.indent(6) + "  ",
          "",
          "",
          "0.1.0",
          "",
          "");
    }
  }

  public Expression build(Seq<Expression> given) {
    Arguments arguments = new Arguments(name, required, optional, given);
    Expression body = builder.apply(arguments);
    // Spark recognizes these by their class, and gives them FILTER and OVER clauses.
    return body instanceof AggregateFunction || body instanceof WindowFunction
        ? body
        : new WrittenCall(arguments.text(), body);
  }
}
