package io.gpufn.calls.onehot;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Types;
import io.gpufn.bridge.ValueRanks;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Densify;
import io.gpufn.kernels.onehot.LabelAt;
import io.gpufn.kernels.onehot.OneCold;
import io.gpufn.kernels.onehot.Vocabulary;
import io.gpufn.kernels.onehot.Width;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** The calls of {@code one_hot} and {@code one_cold}, and their vocabularies. */
public final class OneHotCalls {
  public static final String ONE_HOT = "one_hot";
  public static final String ONE_COLD = "one_cold";

  private static final DataType DENSE = DataTypes.createArrayType(DataTypes.FloatType, false);

  private OneHotCalls() {}

  /** The class of each value; see {@link ClassIndex}. */
  public static Call index(DataType x, Classes classes, boolean nullForNoClass) {
    int levels = Types.nesting(x);
    Operation index =
        new KeyType(Types.innermost(x)).probing(new ClassIndex(classes, nullForNoClass), levels);
    return Call.of(ONE_HOT, index, Types.nested(DataTypes.IntegerType, levels), x);
  }

  /** The dense form of what {@link #index} returns. */
  public static Call densify(DataType index, Classes classes) {
    return Call.of(ONE_HOT, new Densify(classes), Types.nested(DENSE, Types.nesting(index)), index);
  }

  public static Call dense(DataType x, Classes classes) {
    Call index = index(x, classes, false);
    Call densify = densify(index.resultType(), classes);
    return Call.of(
        ONE_HOT, new Chain(index.operation(), densify.operation()), densify.resultType(), x);
  }

  /** The length of the dense form of a flat {@link #index}. */
  public static Call width(Classes classes) {
    return Call.of(ONE_HOT, new Width(classes), DataTypes.IntegerType, DataTypes.IntegerType);
  }

  /** Sparse Spark ML vectors; {@code vectorType} is MLlib's. */
  public static Call vector(DataType x, Classes classes, DataType vectorType) {
    Operation vectors = new SparseVectors(index(x, classes, false).operation(), classes);
    return Call.of(ONE_HOT, vectors, Types.nested(vectorType, Types.nesting(x)), x)
        .jvmOnlyIf(true, "ML vectors are JVM objects");
  }

  /** The hot position of each row of scores, or its label if there is a label type. */
  public static Call cold(DataType scores, @Nullable DataType label) {
    Operation decode = new OneCold(label != null);
    DataType score = Types.innermost(scores);
    boolean wide = !Types.isFixedWidth(score);
    if (wide) {
      decode = new Chain(new ValueRanks(score), decode);
    }
    DataType result =
        Types.nested(label == null ? DataTypes.IntegerType : label, Types.nesting(scores) - 1);
    return Call.of(
            ONE_COLD, label == null ? decode : new Chain(decode, new LabelAt()), result, scores)
        .jvmOnlyIf(wide, "the scores have more than 18 digits")
        .jvmOnlyIf(label != null && !Types.gpuCanCopy(label), "the labels are nested");
  }

  /** Indexes labels, which must be distinct and not NULL. */
  public static Vocabulary vocabulary(
      String function, String argument, DataType labelType, Column labels) {
    if (labels.nulls() != null) {
      throw Errors.invalidValue(function, "`" + argument + "` must not hold NULL");
    }
    KeyType type = new KeyType(labelType);
    try {
      return new Vocabulary(labels, type.encode(labels));
    } catch (ConflictingValuesException e) {
      Column repeated = type.find(labels, e.entry()).orElseThrow();
      throw Errors.invalidValue(
          function, new InvalidInputException(argument, "not repeat a label", repeated), labelType);
    }
  }
}
