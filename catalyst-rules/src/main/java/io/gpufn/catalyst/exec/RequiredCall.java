package io.gpufn.catalyst.exec;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SelectedVector;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The call that a filter needs to be true. Rows for which it is not can leave their batch before
 * Spark walks it row by row, which otherwise costs as much as a probe.
 */
final class RequiredCall {
  static final int NONE = -1;

  private RequiredCall() {}

  /**
   * Its position among {@code calls}. Terms before it must not fail, as they will see fewer rows.
   */
  static int among(List<Expression> calls, SparkPlan operator) {
    if (operator instanceof FilterExec filter && Layout.supports(filter.child().schema())) {
      for (Expression term : Trees.conjuncts(filter.condition())) {
        if (calls.contains(term)) {
          return calls.indexOf(term);
        } else if (!((term instanceof IsNotNull || term instanceof BinaryComparison)
            && term.children().forall(Rewrites::neverFails))) {
          break;
        }
      }
    }
    return NONE;
  }

  /** The batch's rows whose answer is true, or all of them if that is most. */
  static ColumnarBatch narrow(ColumnarBatch batch, Column answers) {
    byte[] isTrue = (byte[]) answers.data();
    int[] kept = new int[batch.numRows()];
    int count = 0;
    for (int row = 0; row < kept.length; row++) {
      kept[count] = row;
      count += isTrue[row] & 1;
    }
    if (2 * count > kept.length) {
      return batch;
    }
    ColumnVector[] vectors = new ColumnVector[batch.numCols()];
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = new SelectedVector(batch.column(i), kept, count);
    }
    return new ColumnarBatch(vectors, count);
  }
}
