package io.gpufn.udf;

import io.gpufn.calls.shuffle.ShuffleCalls;
import org.apache.spark.sql.types.DataTypes;

/** {@code shuffle_index(i)} of a BIGINT column. */
public final class ShuffleIndexUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public ShuffleIndexUdf(long n, long seed) {
    super(ShuffleCalls.index(n, seed, DataTypes.LongType));
  }
}
