package io.gpufn.rows;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.FlatArrays;
import io.gpufn.bridge.Layout;
import io.gpufn.kernels.shuffle.ShuffleSample;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** {@code shuffle_sample}. A sampled array is never copied: a row costs k however long it is. */
final class SampleRow implements RowForm {
  private final ShuffleSample sample;
  private final DataType element;
  private final @Nullable Layout numbers;

  /** Null for an array. */
  private final @Nullable Layout sizes;

  private final Layout seeds;
  private final @Nullable Layout keys;

  SampleRow(Call call, ShuffleSample sample) {
    this.sample = sample;
    element = ((ArrayType) call.resultType()).elementType();
    numbers = Layout.supports(element) && Layout.of(element).isNumber() ? Layout.of(element) : null;
    List<DataType> types = call.argumentTypes();
    sizes = types.get(0) instanceof ArrayType ? null : Layout.of(types.get(0));
    seeds = Layout.of(types.get(1));
    keys = sample.keyed() ? Layout.of(types.get(2)) : null;
  }

  @Override
  public @Nullable Object apply(@Nullable Object[] values) {
    Object population = values[0];
    if (population == null || values[1] == null) {
      return null;
    }
    long seed = seeds.bits(values[1]);
    if (keys != null) {
      seed =
          ShuffleSample.seedOf(
              seed, values[2] == null ? ShuffleSample.NULL_KEY : keys.bits(values[2]));
    }
    if (sizes != null) {
      return UnsafeArrayData.fromPrimitiveArray(sample.draw(sizes.bits(population), seed));
    }
    ArrayData array = (ArrayData) population;
    return take(array, sample.draw(array.numElements(), seed));
  }

  private ArrayData take(ArrayData array, long[] positions) {
    if (numbers != null) {
      return FlatArrays.take(numbers.kind(), array, positions);
    }
    Object[] taken = new Object[positions.length];
    for (int i = 0; i < taken.length; i++) {
      int position = (int) positions[i];
      taken[i] =
          array.isNullAt(position) ? null : InternalRow.copyValue(array.get(position, element));
    }
    return new GenericArrayData(taken);
  }
}
