package io.gpufn.catalyst.tree;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/** An expression that evaluates as some other expression does. */
public abstract class DelegatingExpression extends JavaExpression {
  private static final long serialVersionUID = 1;

  protected abstract Expression delegate();

  @Override
  public boolean nullable() {
    return delegate().nullable();
  }

  @Override
  public DataType dataType() {
    return delegate().dataType();
  }

  @Override
  public Object eval(InternalRow input) {
    return delegate().eval(input);
  }

  @Override
  public ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    return delegate().genCode(ctx);
  }
}
