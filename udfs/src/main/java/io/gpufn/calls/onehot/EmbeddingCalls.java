package io.gpufn.calls.onehot;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Types;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.LabelAt;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.onehot.Vocabulary;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
    return Call.of(
        MATMUL,
        new Chain(new WeightRow(), new LabelAt()),
        Types.nested(vector, Types.nesting(index)),
        index);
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
      return new Vocabulary(vectors, indices);
    } catch (ConflictingValuesException e) {
      throw Errors.invalidValue(
          MATMUL,
          "`weights` must not repeat an index, but got " + e.entry().words().bits(0) + " twice");
    }
  }

  /** {@link ClassIndex} among the weights' indices, with this function's own error. */
  record WeightRow() implements Operation {
    @Override
    public Batching batching() {
      return Batching.IF_COLUMNAR;
    }

    @Override
    public Kernel kernel(Supplier<Table> table) {
      Kernel index = new ClassIndex(Classes.ofLabels(Unknown.ERROR), false).kernel(table);
      return new Kernel() {
        @Override
        public Column run(Column... arguments) {
          try {
            return index.run(arguments);
          } catch (InvalidInputException e) {
            throw new InvalidInputException(
                "index", "be the index of a row of `weights`", e.value());
          }
        }

        @Override
        public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
          return index.launch(scope, arguments);
        }
      };
    }
  }
}
