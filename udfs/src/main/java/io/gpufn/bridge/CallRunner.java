package io.gpufn.bridge;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.shuffle.SampleElements;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Call} on Spark's values, one row at a time. Generated code calls this class. */
public final class CallRunner implements Serializable {
  /** The table id of a call that has no table, or carries its own. */
  public static final long NO_TABLE_ID = Long.MIN_VALUE;

  private static final long serialVersionUID = 1;

  private final Call call;
  private final Layout[] arguments;
  private final Layout result;
  private final @Nullable Layout sampled;

  /** The driver drops a broadcast that nothing refers to; whoever holds the runner needs it. */
  @SuppressWarnings({"unused", "FieldCanBeLocal"})
  private final transient @Nullable Object tableOwner;

  private transient @Nullable Table table;
  private transient @Nullable Kernel kernel;
  private transient @Nullable ByClass byClass;

  public CallRunner(Call call, @Nullable Object tableOwner) {
    this.call = call;
    this.tableOwner = tableOwner;
    // A sampled array is never converted, only its size: a row costs k however long it is.
    arguments = new Layout[call.argumentTypes().size()];
    Arrays.setAll(
        arguments,
        i ->
            Layout.of(i == 0 && samplesArray() ? DataTypes.LongType : call.argumentTypes().get(i)));
    result = Layout.of(samplesArray() ? Types.nested(DataTypes.LongType, 1) : call.resultType());
    sampled =
        samplesArray() && Layout.supports(call.resultType())
            ? Layout.of(call.resultType()).child(0)
            : null;
  }

  public Call call() {
    return call;
  }

  private boolean samplesArray() {
    return call.operation() instanceof SampleElements;
  }

  public Table table(long tableId) {
    if (table == null) {
      SharedTable own = call.table();
      table = (own == null ? SharedTable.find(call.function(), tableId) : own).forTask();
    }
    return table;
  }

  /** The kernel for whole columns. */
  public Kernel kernel(long tableId) {
    if (kernel == null) {
      kernel = call.operation().kernel(() -> table(tableId));
    }
    return kernel;
  }

  /** The call's faster form, if its operation has one. */
  public ByClass byClass(long tableId) {
    if (byClass == null) {
      byClass =
          ByClass.sourceOf(call.operation())
              .orElseThrow()
              .byClass(() -> table(tableId), call.resultType());
    }
    return byClass;
  }

  /** An argument for {@link #run}, from a value in Catalyst's internal form. */
  public Column argument(int index, @Nullable Object value) {
    return index == 0 && samplesArray() && value != null
        ? argumentBits(0, ((ArrayData) value).numElements())
        : arguments[index].single(value);
  }

  /** An argument for {@link #run}, from a primitive. */
  public Column argumentBits(int index, long bits) {
    return arguments[index].singleBits(bits);
  }

  public Column run(long tableId, Column[] row) {
    try {
      return call.operation() instanceof SampleElements sample
          ? sample.positions().run(row)
          : kernel(tableId).run(row);
    } catch (InvalidInputException | ArithmeticException e) {
      throw Errors.inCall(call, e);
    }
  }

  /** What {@link #run} returned, in Catalyst's internal form. */
  public @Nullable Object result(Column column, @Nullable Object firstArgument) {
    if (!samplesArray() || firstArgument == null || column.isNull(0)) {
      return result.value(column, 0);
    }
    DataType type = ((ArrayType) call.resultType()).elementType();
    ArrayData array = (ArrayData) firstArgument;
    if (sampled != null && sampled.isNumber()) {
      ColumnBuilder numbers = sampled.newBuilder(column.length(0));
      for (int i = 0; i < column.length(0); i++) {
        sampled.append(numbers, array, (int) column.elements().bits(i));
      }
      return sampled.array(numbers.build(), 0, column.length(0));
    }
    Object[] taken = new Object[column.length(0)];
    for (int i = 0; i < taken.length; i++) {
      int position = (int) column.elements().bits(i);
      taken[i] = array.isNullAt(position) ? null : InternalRow.copyValue(array.get(position, type));
    }
    return new GenericArrayData(taken);
  }

  /** The call's result for values in Catalyst's internal form. */
  public @Nullable Object apply(long tableId, @Nullable Object[] values) {
    Column[] row = new Column[arguments.length];
    Arrays.setAll(row, i -> argument(i, values[i]));
    return result(run(tableId, row), values[0]);
  }
}
