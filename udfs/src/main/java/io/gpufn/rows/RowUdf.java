package io.gpufn.rows;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.SharedTable;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** The CPU body of every UDF: a {@link Call} on the Java and Scala values that UDFs are given. */
public final class RowUdf implements Serializable {
  private static final long serialVersionUID = 1;

  private final CallRunner runner;
  private transient @Nullable List<Function1<Object, Object>> converters;

  public RowUdf(CallRunner runner) {
    this.runner = runner;
  }

  public CallRunner runner() {
    return runner;
  }

  /** The result. A value beyond the call's own arguments is the table's id. */
  public @Nullable Object apply(@Nullable Object... values) {
    Call call = runner.call();
    int count = call.argumentTypes().size();
    if (converters == null) {
      converters =
          Stream.concat(
                  call.argumentTypes().stream().map(RowUdf::toInternal),
                  Stream.of(CatalystTypeConverters.createToScalaConverter(call.resultType())))
              .toList();
    }
    long tableId =
        values.length > count ? (Long) Objects.requireNonNull(values[count]) : SharedTable.NO_ID;
    try {
      Object[] internal = new Object[count];
      for (int i = 0; i < count; i++) {
        internal[i] = converters.get(i).apply(values[i]);
      }
      return converters.get(count).apply(runner.apply(tableId, internal));
    } catch (ClassCastException e) {
      List<String> types = call.argumentTypes().stream().map(DataType::sql).toList();
      throw Errors.invalidValue(
          call.function(), "this UDF was made for " + types + "; cast its arguments");
    }
  }

  private static Function1<Object, Object> toInternal(DataType type) {
    Function1<Object, Object> general = CatalystTypeConverters.createToCatalystConverter(type);
    // These elements need no conversion.
    boolean plain =
        type instanceof ArrayType array
            && array.elementType() instanceof NumericType
            && !(array.elementType() instanceof DecimalType);
    return !plain
        ? general
        : value ->
            value instanceof scala.collection.Seq<?> elements
                ? ArrayData.toArrayData(elements)
                : general.apply(value);
  }
}
