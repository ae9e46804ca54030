package io.gpufn.catalyst.function;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.DelegatingExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.Enumeration;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A call as the user wrote it, which names its column. The optimizer starts by dropping it. */
public final class WrittenCall extends DelegatingExpression implements RuntimeReplaceable {
  private static final long serialVersionUID = 1;

  private final String text;
  private final Expression body;

  public WrittenCall(String text, Expression body) {
    this.text = text;
    this.body = body;
  }

  @Override
  public List<Object> fields() {
    return List.of(text, body);
  }

  @Override
  protected Expression delegate() {
    return body;
  }

  @Override
  public Expression replacement() {
    return body;
  }

  @Override
  public Seq<Expression> children() {
    return seq(body);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return new WrittenCall(text, children.head());
  }

  @Override
  public boolean foldable() {
    return body.foldable();
  }

  @Override
  public Expression canonicalized() {
    return body.canonicalized();
  }

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return seq(TreePattern.RUNTIME_REPLACEABLE());
  }

  /** Scala's initializer of the trait would call this; Java does not run it. */
  @Override
  public void
      org$apache$spark$sql$catalyst$expressions$RuntimeReplaceable$_setter_$nodePatterns_$eq(
          Seq<Enumeration.Value> patterns) {}

  @Override
  public String sql() {
    return text;
  }

  @Override
  public String toString() {
    return text;
  }
}
