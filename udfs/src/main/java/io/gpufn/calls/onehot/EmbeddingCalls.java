package io.gpufn.calls.onehot;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Types;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.onehot.Vocabulary;
import io.gpufn.kernels.sort.RowOrder;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;

/** The call of {@code one_hot_matmul}. Weights are a vocabulary: vectors, labelled by index. */
public final class EmbeddingCalls {
  public static final String MATMUL = "one_hot_matmul";

  private EmbeddingCalls() {}

  /** Floats stay floats; any other number becomes a double. */
  public static DataType vectorType(DataType element) {
    return Types.nested(element instanceof FloatType ? element : DataTypes.DoubleType, 1);
  }

  public static Call matmul(DataType index, DataType vector) {
    return Call.of(MATMUL, new Embedding(), Types.nested(vector, Types.nesting(index)), index);
  }

  /** Indexes vectors of one length by position. */
  public static Vocabulary weights(Column vectors) {
    return weights(
        Column.flat(Kind.INT, vectors.size(), IntStream.range(0, vectors.size()).toArray(), null),
        vectors);
  }

  /** Indexes vectors of one length by distinct integers. */
  public static Vocabulary weights(Column indices, Column vectors) {
    if (indices.nulls() != null || vectors.nulls() != null) {
      throw Errors.invalidValue(MATMUL, "`weights` must not hold a NULL index or vector");
    }
    for (int row = 0; row < vectors.size(); row++) {
      if (vectors.length(row) != vectors.length(0)) {
        throw Errors.invalidValue(
            MATMUL,
            "`weights` must have vectors of one length, but index %d has %d elements and index %d has %d"
                .formatted(
                    indices.bits(0), vectors.length(0), indices.bits(row), vectors.length(row)));
      }
    }
    try {
      // Indices that are 0..n-1 need no probe once they are in order.
      if (!LongStream.of(indices.bits())
          .limit(indices.size())
          .allMatch(i -> i >= 0 && i < indices.size())) {
        return new Vocabulary(vectors, indices);
      }
      int[] order = RowOrder.ascending(indices);
      return new Vocabulary(vectors.take(order, order.length), indices.take(order, order.length));
    } catch (ConflictingValuesException e) {
      throw Errors.invalidValue(
          MATMUL,
          "`weights` must not repeat an index, but got " + e.entry().words().bits(0) + " twice");
    }
  }
}
