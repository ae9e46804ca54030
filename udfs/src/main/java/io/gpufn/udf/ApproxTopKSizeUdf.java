package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.calls.topk.TopKCalls;
import io.gpufn.kernels.WithConstants;
import io.gpufn.kernels.topk.TopKSize;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;

/** {@code approx_topk_size(n)} of a BIGINT column. */
public final class ApproxTopKSizeUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public ApproxTopKSizeUdf(long k, double recallTarget, int rank, long inputSizeOverride) {
    super(
        Call.of(
            TopKCalls.SIZE,
            new WithConstants(
                new TopKSize(),
                List.of(
                    Constants.of(k),
                    Constants.of(recallTarget),
                    Constants.of(rank),
                    Constants.of(inputSizeOverride))),
            TopKCalls.SIZE_TYPE,
            DataTypes.LongType));
  }
}
