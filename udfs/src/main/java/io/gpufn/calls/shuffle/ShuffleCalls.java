package io.gpufn.calls.shuffle;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.shuffle.Permute;
import io.gpufn.kernels.shuffle.SampleElements;
import io.gpufn.kernels.shuffle.ShuffleSample;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The calls of {@code shuffle_sample} and {@code shuffle_index}. */
public final class ShuffleCalls {
  public static final String SAMPLE = "shuffle_sample";
  public static final String INDEX = "shuffle_index";

  private ShuffleCalls() {}

  /** A sample of a range or an array; the argument types are those of {@link ShuffleSample}. */
  public static Call sample(ShuffleSample sample, DataType... arguments) {
    if (arguments[0] instanceof ArrayType array) {
      return Call.of(SAMPLE, new SampleElements(sample), array, arguments)
          .jvmOnlyIf(!Types.gpuCanCopy(array.elementType()), "the elements are nested");
    }
    return Call.of(SAMPLE, sample, DataTypes.createArrayType(DataTypes.LongType, false), arguments);
  }

  /** {@code shuffle_index} with a constant n and seed. */
  public static Call index(long n, long seed, DataType position) {
    return Call.of(INDEX, new Permute(n, seed), DataTypes.LongType, position);
  }

  /** The first step of sampling an array with exclusions. */
  public static Call without(DataType array, DataType exclude) {
    return Call.of(
            SAMPLE,
            new Without(new KeyType(((ArrayType) array).elementType())),
            array,
            array,
            exclude)
        .jvmOnlyIf(true, "an array's exclusions are removed on the JVM");
  }
}
