package io.gpufn.udf;

import io.gpufn.calls.topk.TopKCalls;
import io.gpufn.kernels.topk.TopK;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code approx_topk(scores)} of arrays. */
public final class ApproxTopKUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public ApproxTopKUdf(DataType scoreType, int k) {
    this(scoreType, k, TopKCalls.DEFAULT_RECALL, true, true);
  }

  public ApproxTopKUdf(
      DataType scoreType, int k, double recallTarget, boolean largest, boolean aggregateToTopK) {
    super(
        TopKCalls.topK(
            new TopK(k, (float) recallTarget, largest, aggregateToTopK),
            DataTypes.createArrayType(scoreType)));
  }
}
