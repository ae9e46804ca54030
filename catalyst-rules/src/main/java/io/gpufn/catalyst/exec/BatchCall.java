package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.CallRunner;
import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** One call of a {@link BatchCallsExec}, bound to its input. */
final class BatchCall implements Serializable {
  private static final long serialVersionUID = 1;

  private final CallRunner runner;
  private final long tableId;
  private final List<Expression> arguments;
  private transient UnsafeProjection @Nullable [] projections;

  BatchCall(KernelCall call, Seq<Attribute> input) {
    runner = call.runner();
    tableId = call.evalTableId(null);
    arguments = call.arguments().stream().map(argument -> Trees.bind(argument, input)).toList();
  }

  Call call() {
    return runner.call();
  }

  Kernel kernel() {
    return runner.kernel(tableId);
  }

  boolean paysForCopies(int rows) {
    return kernel().paysForCopies(rows);
  }

  Column[] arguments(ColumnarBatch batch) {
    Column[] columns = new Column[arguments.size()];
    Arrays.setAll(columns, i -> argument(i, batch));
    return columns;
  }

  private Column argument(int index, ColumnarBatch batch) {
    Expression argument = arguments.get(index);
    Layout layout = Layout.of(argument.dataType());
    int rows = batch.numRows();
    if (argument instanceof BoundReference column) {
      return layout.column(batch.column(column.ordinal()), rows);
    } else if (argument instanceof Literal constant && layout.kind().isFixedWidth()) {
      return layout.single(constant.value()).take(new int[rows], rows);
    }
    if (projections == null) {
      projections = new UnsafeProjection[arguments.size()];
    }
    if (projections[index] == null) {
      projections[index] = UnsafeProjection.create(seq(argument));
      projections[index].initialize(TaskContext.getPartitionId());
    }
    ColumnBuilder values = layout.newBuilder(rows);
    for (int row = 0; row < rows; row++) {
      layout.append(values, projections[index].apply(batch.getRow(row)), 0);
    }
    return values.build();
  }
}
