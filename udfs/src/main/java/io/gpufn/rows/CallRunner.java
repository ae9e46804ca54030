package io.gpufn.rows;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Cancellation;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import java.io.Serializable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Call} on Spark's values, one row at a time. Generated code calls this class. */
public final class CallRunner implements Serializable {
  private static final long serialVersionUID = 1;

  private final Call call;

  /** The driver drops a broadcast that nothing refers to; whoever holds the runner needs it. */
  @SuppressWarnings({"unused", "FieldCanBeLocal"})
  private final transient @Nullable Object tableOwner;

  private transient @Nullable Table table;
  private transient @Nullable Kernel kernel;
  private transient @Nullable RowForm form;

  /** The arguments' layouts, then the result's. */
  private transient Layout @Nullable [] layouts;

  public CallRunner(Call call, @Nullable Object tableOwner) {
    this.call = call;
    this.tableOwner = tableOwner;
  }

  public Call call() {
    return call;
  }

  private Table table(long tableId) {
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

  public RowForm form(long tableId) {
    if (form == null) {
      form = RowForms.of(call, () -> table(tableId));
    }
    return form;
  }

  /** The call's result for values in Catalyst's internal form. */
  @SuppressWarnings("ReferenceEquality") // A sentinel.
  public @Nullable Object apply(long tableId, @Nullable Object[] values) {
    // Sources look only every few thousand rows, and one call can take a second.
    Cancellation.check();
    try {
      Object result = form(tableId).apply(values);
      return result == RowForm.DECLINED ? onColumns(tableId, values) : result;
    } catch (InvalidInputException | ArithmeticException e) {
      throw Errors.inCall(call, e);
    }
  }

  private @Nullable Object onColumns(long tableId, @Nullable Object[] values) {
    if (layouts == null) {
      layouts =
          Stream.concat(call.argumentTypes().stream(), Stream.of(call.resultType()))
              .map(Layout::of)
              .toArray(Layout[]::new);
    }
    Column[] row = new Column[values.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = layouts[i].single(values[i]);
    }
    return layouts[row.length].value(kernel(tableId).run(row), 0);
  }
}
