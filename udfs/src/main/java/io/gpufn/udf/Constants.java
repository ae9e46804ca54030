package io.gpufn.udf;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.util.Collection;
import java.util.List;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Function1;

/** Turns the Java values given to a UDF's constructor into columns. */
final class Constants {
  private Constants() {}

  static Column column(DataType type, Collection<?> values) {
    Layout layout = Layout.of(type);
    Function1<Object, Object> toInternal = CatalystTypeConverters.createToCatalystConverter(type);
    ColumnBuilder builder = layout.newBuilder(values.size());
    for (Object value : values) {
      try {
        layout.append(builder, toInternal.apply(value));
      } catch (ClassCastException e) {
        throw new IllegalArgumentException(value + " is not a value of type " + type.sql(), e);
      }
    }
    return builder.build();
  }

  static Column of(long value) {
    return column(DataTypes.LongType, List.of(value));
  }

  static Column of(double value) {
    return column(DataTypes.DoubleType, List.of(value));
  }

  static SharedTable vocabulary(String function, DataType type, List<?> labels) {
    Column column = column(type, labels);
    return SharedTable.ofConstant(OneHotCalls.vocabulary(function, "labels", type, column), column);
  }
}
