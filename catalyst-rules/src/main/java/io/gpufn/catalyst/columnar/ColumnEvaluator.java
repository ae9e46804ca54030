package io.gpufn.catalyst.columnar;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Cancellation;
import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Evaluates one of Spark's expressions on whole batches, for one task. */
public final class ColumnEvaluator implements Serializable {
  private static final long serialVersionUID = 1;

  private final Expression expression;
  private final Seq<Attribute> input;
  private final Layout layout;
  private final int ordinal;
  private transient @Nullable UnaryOperator<InternalRow> projection;

  public ColumnEvaluator(Expression expression, Seq<Attribute> input) {
    this.expression = expression;
    this.input = input;
    layout = Layout.of(expression.dataType());
    ordinal =
        Trees.bind(expression, input) instanceof BoundReference column ? column.ordinal() : -1;
  }

  public Layout layout() {
    return layout;
  }

  public Column evaluate(ColumnarBatch batch) {
    int rows = batch.numRows();
    if (ordinal >= 0) {
      return layout.column(batch.column(ordinal), rows);
    } else if (expression instanceof Literal constant) {
      Column value = layout.single(constant.value());
      Limits.requireSmallBatch(value.bytes(0, 1) * rows, rows);
      return value.take(new int[rows], rows);
    }
    if (projection == null) {
      projection = compile();
    }
    ColumnBuilder values = layout.newBuilder(rows);
    for (int row = 0; row < rows; row++) {
      layout.append(values, projection.apply(batch.getRow(row)), 0);
      Limits.requireSmallBatch(values.bytes(), rows);
      Cancellation.check();
    }
    return values.build();
  }

  private UnaryOperator<InternalRow> compile() {
    // Interpreted expressions, such as lambdas, misread NULLs in arrays that are views of vectors.
    boolean copies = expression.exists(CodegenFallback.class::isInstance);
    Seq<Attribute> read = copies ? expression.references().toSeq() : input;
    UnsafeProjection value = UnsafeProjection.create(seq(expression), read);
    value.initialize(TaskContext.getPartitionId());
    if (!copies) {
      return value::apply;
    }
    UnsafeProjection copy = UnsafeProjection.create(seq(Scala.<Expression>list(read)), input);
    return row -> value.apply(copy.apply(row));
  }
}
