package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.DelegatingExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A call whose result an operator below has usually computed already.
 *
 * <p>That operator evaluates whole batches, including rows that a CASE, an AND or a LIMIT would
 * have spared. So it never raises an error. It marks the batch as not computed, and the call runs
 * here, on exactly the rows that reach it.
 */
public final class Precomputed extends DelegatingExpression implements RarelyEvaluated {
  private static final long serialVersionUID = 1;

  private final If choice;

  public Precomputed(Expression computed, Expression result, Expression call) {
    choice = new If(computed, result, call);
  }

  @Override
  public List<Object> fields() {
    return List.of(choice.predicate(), choice.trueValue(), choice.falseValue());
  }

  @Override
  protected Expression delegate() {
    return choice;
  }

  /** The choice is the child, so that subexpression elimination sees the call as conditional. */
  @Override
  public Seq<Expression> children() {
    return seq(choice);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    Seq<Expression> parts = children.head().children();
    return new Precomputed(parts.apply(0), parts.apply(1), parts.apply(2));
  }

  @Override
  public String toString() {
    return choice.trueValue().toString();
  }
}
