package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.kernels.WithConstants;
import io.gpufn.kernels.shuffle.ShuffleIndex;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;

/** {@code shuffle_index(i)} of a BIGINT column. */
public final class ShuffleIndexUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public ShuffleIndexUdf(long n, long seed) {
    super(
        Call.of(
            ShuffleCalls.INDEX,
            new WithConstants(new ShuffleIndex(), List.of(Constants.of(n), Constants.of(seed))),
            DataTypes.LongType,
            DataTypes.LongType));
  }
}
