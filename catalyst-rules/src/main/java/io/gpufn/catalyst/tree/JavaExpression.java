package io.gpufn.catalyst.tree;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;
import scala.Enumeration;
import scala.collection.immutable.Seq;

/** The base of our expressions; javac cannot extend {@code UnaryExpression} and its kin. */
public abstract class JavaExpression extends Expression implements Node, Serializable {
  private static final long serialVersionUID = 1;

  @Override
  public Seq<Enumeration.Value> nodePatterns() {
    return Trees.OUR_PATTERNS;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return hasSameFields(other);
  }

  @Override
  public int hashCode() {
    return super.hashCode();
  }
}
