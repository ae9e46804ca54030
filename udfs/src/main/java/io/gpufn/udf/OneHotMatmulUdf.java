package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.onehot.EmbeddingCalls;
import io.gpufn.kernels.column.Column;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code one_hot_matmul(index)}. {@code indexType} is an integer type, or arrays of one. */
public final class OneHotMatmulUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public OneHotMatmulUdf(DataType indexType, float[][] weights) {
    super(call(indexType, DataTypes.FloatType, List.of(weights)));
  }

  public OneHotMatmulUdf(DataType indexType, double[][] weights) {
    super(call(indexType, DataTypes.DoubleType, List.of(weights)));
  }

  private static Call call(DataType indexType, DataType element, List<?> rows) {
    DataType vector = EmbeddingCalls.vectorType(element);
    Column vectors = Constants.column(vector, rows);
    return EmbeddingCalls.matmul(indexType, vector)
        .withTable(SharedTable.ofConstant(EmbeddingCalls.weights(vectors), vectors));
  }
}
