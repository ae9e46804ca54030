package io.gpufn.bridge;

import io.gpufn.kernels.device.Take;
import java.util.Comparator;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;

/** Questions about Spark's types that several functions ask. */
public final class Types {
  private Types() {}

  /** Whether this is a string type whose equal values may have different bytes. */
  public static boolean isCollated(DataType type) {
    return type instanceof StringType text && !text.supportsBinaryEquality();
  }

  /** How many arrays enclose the innermost type. */
  public static int nesting(DataType type) {
    return type instanceof ArrayType array ? 1 + nesting(array.elementType()) : 0;
  }

  public static DataType innermost(DataType type) {
    return type instanceof ArrayType array ? innermost(array.elementType()) : type;
  }

  /** {@code type} inside {@code levels} arrays. */
  public static DataType nested(DataType type, int levels) {
    return levels == 0 ? type : DataTypes.createArrayType(nested(type, levels - 1), true);
  }

  /** An integer type, or that of an untyped NULL. */
  public static boolean isInteger(DataType type) {
    return type instanceof IntegralType || type instanceof NullType;
  }

  /** A numeric type, or that of an untyped NULL. */
  public static boolean isNumber(DataType type) {
    return type instanceof NumericType || type instanceof NullType;
  }

  public static boolean isFixedWidth(DataType type) {
    return Layout.supports(type) && Layout.of(type).kind().isFixedWidth();
  }

  /** Whether a CUDA kernel can copy values of this type from row to row. */
  public static boolean gpuCanCopy(DataType type) {
    return Layout.supports(type) && Take.supports(Layout.of(type).newBuilder(0).build());
  }

  /** Spark's sort order of values in Catalyst's internal form. */
  public static Comparator<Object> order(DataType type) {
    return TypeUtils.getInterpretedOrdering(type);
  }
}
