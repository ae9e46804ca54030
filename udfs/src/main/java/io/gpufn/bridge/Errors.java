package io.gpufn.bridge;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** The errors that users see while a query runs. */
public final class Errors {
  private Errors() {}

  /** A kernel's refusal or overflow, with the function's name and the value as SQL shows it. */
  public static RuntimeException inCall(Call call, RuntimeException cause) {
    return cause instanceof InvalidInputException invalid
        ? invalidValue(call.function(), invalid, Types.innermost(call.argumentTypes().get(0)))
        : overflow(call.function());
  }

  public static RuntimeException overflow(String function) {
    return QueryExecutionErrors.arithmeticOverflowError("Overflow in `" + function + "`", "", null);
  }

  /** The refusal of a value of the given type. */
  public static GpuFnException invalidValue(
      String function, InvalidInputException refusal, DataType type) {
    if (refusal.value() instanceof Column column) {
      refusal = refusal.showing(sql(Layout.of(type).value(column, 0), type));
    }
    return invalidValue(function, String.valueOf(refusal.getMessage()));
  }

  public static GpuFnException invalidValue(String function, String problem) {
    return new GpuFnException(
        "INVALID_PARAMETER_VALUE", "22023", "`" + function + "`: " + problem + ".");
  }

  /** A value in Catalyst's internal form as SQL text. */
  public static String sql(@Nullable Object value, DataType type) {
    return new Literal(value, type).sql();
  }

  public static GpuFnException noGpu(String reason) {
    return new GpuFnException(
        "GPUFN_NO_GPU",
        "58000",
        "spark.gpufn.backend is 'gpu', but "
            + reason
            + ". Set it to 'auto' to run on the JVM instead.");
  }

  public static GpuFnException tableTooLarge(String function, long limit) {
    return new GpuFnException(
        "GPUFN_TABLE_TOO_LARGE",
        "54000",
        "`"
            + function
            + "`: the table would exceed spark.gpufn.lut.maxBroadcastBytes ("
            + limit
            + " bytes). Raise that limit, or move the call to a WHERE or SELECT clause of its own,"
            + " where it can run as a join if the session started with gpufn's extension.");
  }

  public static GpuFnException inputChanged(String function) {
    return new GpuFnException(
        "GPUFN_INPUT_CHANGED",
        "40000",
        "`"
            + function
            + "`: the files hold other rows than their footers did when they were counted. Run the query again.");
  }

  static GpuFnException tableClosed() {
    return new GpuFnException("GPUFN_TABLE_CLOSED", "55000", "The lookup table has been closed.");
  }
}
