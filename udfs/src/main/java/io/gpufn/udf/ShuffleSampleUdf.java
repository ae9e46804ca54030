package io.gpufn.udf;

import io.gpufn.bridge.Types;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.shuffle.ShuffleSample;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code shuffle_sample(population, seed)}, where the seed is a BIGINT column. */
public final class ShuffleSampleUdf extends KernelUdf.Binary {
  private static final long serialVersionUID = 1;

  /** Draws k of a range, given an integer type, or of an array. */
  public ShuffleSampleUdf(DataType populationType, long k) {
    super(
        ShuffleCalls.sample(
            new ShuffleSample(k, false, false), populationType, DataTypes.LongType));
    if (!Types.isInteger(populationType) && !(populationType instanceof ArrayType)) {
      throw new InvalidInputException(
          "populationType", "be an integer or an array", populationType.sql());
    }
  }
}
