package io.gpufn.catalyst.exec;

import io.gpufn.bridge.Call;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.columnar.ColumnEvaluator;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.rows.CallRunner;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** One call of a {@link BatchCallsExec}, bound to its input. */
final class BatchCall implements Serializable {
  private static final long serialVersionUID = 1;

  private final CallRunner runner;
  private final long tableId;
  private final List<ColumnEvaluator> arguments;

  BatchCall(KernelCall call, Seq<Attribute> input) {
    runner = call.runner();
    tableId = call.evalTableId(null);
    arguments =
        call.arguments().stream().map(argument -> new ColumnEvaluator(argument, input)).toList();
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
    return arguments.stream().map(argument -> argument.evaluate(batch)).toArray(Column[]::new);
  }
}
