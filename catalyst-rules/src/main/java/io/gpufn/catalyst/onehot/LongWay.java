package io.gpufn.catalyst.onehot;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.call.RarelyEvaluated;
import io.gpufn.catalyst.tree.DelegatingExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * The original form of a shortcut, kept for its odd cases. No rule shortens or batches it again.
 */
public final class LongWay extends DelegatingExpression implements RarelyEvaluated {
  private static final long serialVersionUID = 1;

  private final Expression original;

  public LongWay(Expression original) {
    this.original = original;
  }

  @Override
  public List<Object> fields() {
    return List.of(original);
  }

  @Override
  protected Expression delegate() {
    return original;
  }

  @Override
  public Seq<Expression> children() {
    return seq(original);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new LongWay(children.head());
  }

  @Override
  public String toString() {
    return "otherwise(" + original + ")";
  }
}
