package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.tree.JavaExpression;
import io.gpufn.rows.CallRunner;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A call of any row or array function. It evaluates on the JVM, row by row, unless a rule moves it
 * to an operator. A child beyond the call's own arguments gives the id of the call's table.
 */
public class KernelCall extends JavaExpression {
  private static final long serialVersionUID = 1;

  private final Call call;
  private final Seq<Expression> children;
  private transient @Nullable CallRunner runner;

  public KernelCall(Call call, Seq<Expression> children) {
    this.call = call;
    this.children = children;
  }

  /** A call made while a query is analyzed. */
  public static KernelCall of(Call call, List<Expression> children) {
    return Settings.BACKEND.get() == Settings.Backend.GPU
        ? new NotInOptimizer(call, seq(children))
        : new KernelCall(call, seq(children));
  }

  public static KernelCall of(Call call, Expression... children) {
    return of(call, List.of(children));
  }

  /** The optimizer evaluates calls on constants and local rows itself, which `gpu` forbids. */
  public static final class NotInOptimizer extends KernelCall implements Unevaluable {
    private static final long serialVersionUID = 1;

    public NotInOptimizer(Call call, Seq<Expression> children) {
      super(call, children);
    }

    @Override
    public boolean foldable() {
      return false;
    }

    @Override
    public Expression canonicalized() {
      return new KernelCall(call(), children()).canonicalized();
    }

    @Override
    public KernelCall with(Call call, List<Expression> children) {
      return new NotInOptimizer(call, seq(children));
    }
  }

  /** Another call in this one's place. */
  public KernelCall with(Call call, List<Expression> children) {
    return new KernelCall(call, seq(children));
  }

  public final Call call() {
    return call;
  }

  public final List<Expression> arguments() {
    return list(children).subList(0, call.argumentTypes().size());
  }

  /** The expression that gives the table's id, if a subquery builds the table. */
  public final Optional<Expression> tableId() {
    return children.size() > call.argumentTypes().size()
        ? Optional.of(children.last())
        : Optional.empty();
  }

  /** The table's id, once the query's subqueries have run. */
  public final long evalTableId(@Nullable InternalRow input) {
    return tableId().map(id -> (Long) id.eval(input)).orElse(SharedTable.NO_ID);
  }

  public final CallRunner runner() {
    if (runner == null) {
      runner = new CallRunner(call, tableId().orElse(null));
    }
    return runner;
  }

  @Override
  public final List<Object> fields() {
    return List.of(call, children);
  }

  @Override
  public final Seq<Expression> children() {
    return children;
  }

  @Override
  public final Expression withNewChildrenInternal(IndexedSeq<Expression> newChildren) {
    return with(call, list(newChildren));
  }

  @Override
  public final DataType dataType() {
    return call.resultType();
  }

  @Override
  public final boolean nullable() {
    return true;
  }

  @Override
  public boolean foldable() {
    return children.forall(Expression::foldable);
  }

  /** Keeps the optimizer from moving a call that can fail ahead of the filter that guards it. */
  @Override
  public final boolean throwable() {
    return !call.neverFails() || children.exists(Expression::throwable);
  }

  @Override
  public final String prettyName() {
    return call.function();
  }

  @Override
  public final String toString() {
    return children.mkString(prettyName() + "(", ", ", ")");
  }

  @Override
  public final @Nullable Object eval(InternalRow input) {
    Object[] values = new Object[call.argumentTypes().size()];
    Arrays.setAll(values, i -> children.apply(i).eval(input));
    return runner().apply(evalTableId(input), values);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext ctx, ExprCode ev) {
    return new CallCodegen(this, ctx).generate(ev);
  }
}
