package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.DelegatingExpression;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.udf.BuiltTable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Carries a table that is built already from the Java API to a lookup's builder. */
public final class BuiltTableLiteral extends DelegatingExpression {
  private static final long serialVersionUID = 1;

  private final transient BuiltTable table;

  public BuiltTableLiteral(BuiltTable table) {
    this.table = table;
  }

  BuiltTable table() {
    return table;
  }

  @Override
  public List<Object> fields() {
    return List.of(table);
  }

  @Override
  protected Expression delegate() {
    return Trees.nullOf(DataTypes.NullType);
  }

  @Override
  public Seq<Expression> children() {
    return seq();
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    return this;
  }

  @Override
  public String sql() {
    return "StaticLut";
  }
}
