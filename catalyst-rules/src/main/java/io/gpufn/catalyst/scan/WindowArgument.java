package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.catalyst.tree.DelegatingExpression;
import io.gpufn.catalyst.tree.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.rules.UnknownRuleId$;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Tells the builder, which sees only arguments, that an array is a window's value. */
public final class WindowArgument extends DelegatingExpression {
  private static final long serialVersionUID = 1;

  private final Expression value;

  public WindowArgument(Expression value) {
    this.value = value;
  }

  /** Marks the first argument of each {@code prefix_scan} that has an OVER clause. */
  public static Rule<LogicalPlan> marking() {
    return Scala.asRule(plan ->
        plan.resolveExpressionsWithPruning(
            tree -> tree.containsPattern(TreePattern.WINDOW_EXPRESSION()),
            UnknownRuleId$.MODULE$,
            Scala.rule(WindowArgument::mark)));
  }

  private static Expression mark(Expression node) {
    if (!(node instanceof WindowExpression window
            && window.windowFunction() instanceof UnresolvedFunction call)
        || !call.nameParts().mkString(".").equalsIgnoreCase(ScanCalls.SCAN)
        || call.arguments().isEmpty()) {
      return node;
    }
    List<Expression> children = new ArrayList<>(list(call.children()));
    if (!(children.get(0) instanceof WindowArgument
        || children.get(0) instanceof NamedArgumentExpression)) {
      children.set(0, new WindowArgument(children.get(0)));
    }
    return window.withNewChildren(seq(call.withNewChildren(seq(children)), window.windowSpec()));
  }

  static Expression unwrap(Expression argument) {
    return argument instanceof WindowArgument marked ? marked.value : argument;
  }

  @Override
  public List<Object> fields() {
    return List.of(value);
  }

  @Override
  protected Expression delegate() {
    return value;
  }

  @Override
  public Seq<Expression> children() {
    return seq(value);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new WindowArgument(children.head());
  }

  @Override
  public String sql() {
    return value.sql();
  }
}
