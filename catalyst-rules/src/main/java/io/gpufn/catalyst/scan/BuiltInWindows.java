package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import scala.Enumeration;

/** Translates between scans and the built-in window functions that give exactly their results. */
final class BuiltInWindows {
  /** A sum has ten more digits than its input; past 38 they are cut and it could overflow. */
  private static final int MAX_SUMMED_DIGITS = 28;

  private BuiltInWindows() {}

  static boolean isRunning(WindowFrame frame) {
    return frame instanceof SpecifiedWindowFrame bounds
        && bounds.lower().equals(UnboundedPreceding$.MODULE$)
        && bounds.upper().equals(CurrentRow$.MODULE$);
  }

  /** The scan that a built-in window expression amounts to. */
  static Optional<ScanWindowFunction> asScan(WindowExpression window) {

    WindowFrame frame = window.windowSpec().frameSpecification();
    if (!isRunning(frame)) {
      return Optional.empty();
    }
    Builder builder =
        new Builder(((SpecifiedWindowFrame) frame).frameType() instanceof RangeFrame$);
    if (window.windowFunction() instanceof RowNumber) {
      return builder.scan("row_number", ScanOp.SUM, Trees.literal(1), DataTypes.LongType, false);
    }
    if (!(window.windowFunction() instanceof AggregateExpression call)
        || call.isDistinct()
        || call.filter().isDefined()
        || call.aggregateFunction().children().size() != 1
        || !Rewrites.neverFails(call.aggregateFunction().children().head())) {
      return Optional.empty();
    }
    AggregateFunction function = call.aggregateFunction();
    Expression x = function.children().head();
    String name = function.prettyName();
    return switch (function) {
      case Count _ -> {
        Expression one = Trees.literal(1);
        Expression counted = x.nullable() ? new If(new IsNull(x), Trees.literal(0), one) : one;
        yield builder.scan(name, ScanOp.SUM, counted, DataTypes.LongType, false);
      }
      case Sum sum -> builder.sum(sum, x);
      case Min _ -> builder.scan(name, ScanOp.MIN, x, x.dataType(), false);
      case Max _ -> builder.scan(name, ScanOp.MAX, x, x.dataType(), false);
      case Last last when last.ignoreNulls() ->
          builder.scan(name, ScanOp.FILL, x, x.dataType(), false);
      default -> Optional.empty();
    };
  }

  private record Builder(boolean peers) {
    Optional<ScanWindowFunction> sum(Sum sum, Expression x) {
      Enumeration.Value mode = sum.evalContext().evalMode();
      DataType type = x.dataType();
      if (mode.equals(EvalMode.TRY())) {
        return Optional.empty();
      } else if (type instanceof IntegralType
          || (type instanceof DecimalType decimal && decimal.precision() <= MAX_SUMMED_DIGITS)) {
        return scan("sum", ScanOp.SUM, x, sum.dataType(), mode.equals(EvalMode.ANSI()));
      }
      // Spark starts from 0.0, which turns a first -0.0 into 0.0.
      return type instanceof FloatType || type instanceof DoubleType
          ? scan(
              "sum",
              ScanOp.SUM,
              new Add(Trees.cast(x, DataTypes.DoubleType), Trees.literal(0.0)),
              DataTypes.DoubleType,
              false)
          : Optional.empty();
    }

    Optional<ScanWindowFunction> scan(
        String name, ScanOp op, Expression x, DataType type, boolean refuseOverflow) {
      boolean floating = op == ScanOp.SUM && type instanceof DoubleType;
      PrefixScan scan = new PrefixScan(op, floating, Set.of(), false, false, refuseOverflow);
      return Optional.of(new ScanWindowFunction(new RunningValue(name, scan, type, peers), seq(x)));
    }
  }

  /** A plain scan as the built-in window that the RAPIDS Accelerator keeps on the GPU. */
  static Expression forPlugin(Expression node) {
    if (!(node instanceof WindowExpression window)
        || ScanWindowFunction.calledBy(window.windowFunction()).isEmpty()) {
      return node;
    }
    ScanWindowFunction function = ScanWindowFunction.calledBy(window.windowFunction()).get();
    PrefixScan scan = function.value().scan();
    if (!scan.options().isEmpty()
        || scan.exclusive()
        || scan.reverse()
        || scan.op() == ScanOp.PRODUCT) {
      return node;
    }
    Expression x = function.children().head();
    AggregateFunction builtIn =
        switch (scan.op()) {
          case MIN -> new Min(x);
          case MAX -> new Max(x);
          case FILL -> new Last(x, true);
          default -> new Sum(x);
        };
    WindowFrame rows =
        new SpecifiedWindowFrame(
            RowFrame$.MODULE$, UnboundedPreceding$.MODULE$, CurrentRow$.MODULE$);
    WindowSpecDefinition spec =
        new WindowSpecDefinition(
            window.windowSpec().partitionSpec(), window.windowSpec().orderSpec(), rows);
    return builtIn.dataType().equals(function.dataType())
        ? new WindowExpression(builtIn.toAggregateExpression(), spec)
        : node;
  }
}
