package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.tree.Node;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * {@code prefix_scan(...) OVER}, which {@link WindowScanExec} computes. Spark takes it for an
 * aggregate, since javac cannot extend its window functions; {@link #check} makes up for that.
 */
public final class ScanWindowFunction extends DeclarativeAggregate implements Node {
  private static final long serialVersionUID = 1;

  private final RunningValue value;
  private final Seq<Expression> inputs;

  public ScanWindowFunction(RunningValue value, Seq<Expression> inputs) {

    this.value = value;
    this.inputs = inputs;
  }

  /** The scan that an expression calls, if it is such a call. */
  static Optional<ScanWindowFunction> calledBy(Expression node) {
    return node instanceof AggregateExpression call
            && call.aggregateFunction() instanceof ScanWindowFunction scan
        ? Optional.of(scan)
        : Optional.empty();
  }

  /** Refuses a scan that has no OVER, no ORDER BY, or a frame that is not a running one. */
  public static LogicalPlan check(LogicalPlan plan) {
    if (Trees.mayHoldOurs(plan) && plan.resolved()) {
      list(plan.expressions()).forEach(ScanWindowFunction::check);
      list(plan.children()).forEach(ScanWindowFunction::check);
    }
    return plan;
  }

  private static void check(Expression node) {
    Expression function = node instanceof WindowExpression window ? window.windowFunction() : node;
    Optional<ScanWindowFunction> scan = calledBy(function);
    if (scan.isEmpty()) {
      list(node.children()).forEach(ScanWindowFunction::check);
      return;
    }
    String problem;
    if (!(node instanceof WindowExpression window)) {
      problem = "`x` is not an array, so the call needs an OVER clause";
    } else if (window.windowSpec().orderSpec().isEmpty()) {
      problem = "The window needs an ORDER BY clause";
    } else if (!BuiltInWindows.isRunning(window.windowSpec().frameSpecification())) {
      problem = "The frame must be from UNBOUNDED PRECEDING to CURRENT ROW, or be left out";
    } else if (((AggregateExpression) function).isDistinct()
        || ((AggregateExpression) function).filter().isDefined()) {
      problem = "A scan takes neither DISTINCT nor FILTER";
    } else {
      return;
    }
    throw Arguments.invalid(scan.get().sql(false), problem);
  }

  RunningValue value() {
    return value;
  }

  @Override
  public List<Object> fields() {
    return List.of(value, inputs);
  }

  @Override
  public Seq<Expression> children() {
    return inputs;
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new ScanWindowFunction(value, children);
  }

  @Override
  public DataType dataType() {
    return value.type();
  }

  @Override
  public String prettyName() {
    return value.function();
  }

  @Override
  public scala.collection.Iterator<Object> flatArguments() {
    return seq(Scala.<Object>list(inputs)).iterator();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Trees.OUR_PATTERNS;
  }

  @Override
  public Seq<AttributeReference> aggBufferAttributes() {
    return seq();
  }

  @Override
  public Seq<Expression> initialValues() {
    return seq();
  }

  @Override
  public Seq<Expression> updateExpressions() {
    return seq();
  }

  @Override
  public Seq<Expression> mergeExpressions() {
    return seq();
  }

  @Override
  public Expression evaluateExpression() {
    throw new IllegalStateException(
        "prefix_scan OVER needs gpufn's optimizer rule, which has been excluded");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return fields().hashCode();
  }
}
