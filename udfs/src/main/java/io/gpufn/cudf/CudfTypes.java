package io.gpufn.cudf;

import ai.rapids.cudf.DType;
import io.gpufn.bridge.Layout;
import io.gpufn.kernels.column.Kind;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;

/** Spark's types as the RAPIDS Accelerator holds them. */
final class CudfTypes {
  private CudfTypes() {}

  static DType of(DataType type) {
    return switch (type) {
      case ArrayType _, MapType _, BinaryType _ -> DType.LIST;
      case StructType _ -> DType.STRUCT;
      case StringType _ -> DType.STRING;
      case BooleanType _ -> DType.BOOL8;
      case DateType _ -> DType.TIMESTAMP_DAYS;
      case TimestampType _ -> DType.TIMESTAMP_MICROSECONDS;
      default -> ofNumber(type);
    };
  }

  private static DType ofNumber(DataType type) {
    Kind kind = Layout.of(type).kind();
    if (type instanceof DecimalType decimal) {
      DType.DTypeEnum width =
          switch (kind) {
            case INT -> DType.DTypeEnum.DECIMAL32;
            case LONG -> DType.DTypeEnum.DECIMAL64;
            default -> throw new UnsupportedOperationException("No GPU path takes " + type.sql());
          };
      return DType.create(width, -decimal.scale());
    }
    return switch (kind) {
      case LONG -> DType.INT64;
      case INT -> DType.INT32;
      case DOUBLE -> DType.FLOAT64;
      case FLOAT -> DType.FLOAT32;
      case SHORT -> DType.INT16;
      default -> DType.INT8;
    };
  }
}
