package io.gpufn.bridge;

import io.gpufn.kernels.Operation;
import io.gpufn.kernels.lut.Lookup;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.UserDefinedType;
import org.jspecify.annotations.Nullable;

/**
 * An operation together with what Spark needs to know of it.
 *
 * @param function the SQL name, for plans and errors
 * @param table the operation's table, when it is known before the query runs
 * @param jvmOnlyReason why the call has no GPU path, if it has none
 */
public record Call(
    String function,
    Operation operation,
    List<DataType> argumentTypes,
    DataType resultType,
    @Nullable SharedTable table,
    @Nullable String jvmOnlyReason)
    implements Serializable {

  public static Call of(
      String function, Operation operation, DataType resultType, DataType... argumentTypes) {
    return new Call(function, operation, List.of(argumentTypes), resultType, null, null);
  }

  public Call withTable(SharedTable table) {
    return new Call(function, operation, argumentTypes, resultType, table, jvmOnlyReason);
  }

  /** This call, kept off GPUs if the condition holds. */
  public Call jvmOnlyIf(boolean condition, String reason) {
    return condition
        ? new Call(function, operation, argumentTypes, resultType, table, reason)
        : this;
  }

  /** Whether no value of the arguments makes the call fail. */
  public boolean neverFails() {
    return operation instanceof Lookup;
  }

  /** Whether the call has a GPU path, and the RAPIDS Accelerator carries its types as we do. */
  public boolean fitsCudf() {
    return jvmOnlyReason == null
        && fitsCudf(resultType)
        && argumentTypes.stream().allMatch(Call::fitsCudf);
  }

  private static boolean fitsCudf(DataType type) {
    return !type.existsRecursively(part ->
        (part instanceof DecimalType && !Types.isFixedWidth(part))
            || Types.isCollated(part)
            || part instanceof UserDefinedType
            || part instanceof TimestampNTZType
            || part instanceof AnsiIntervalType
            || part.typeName().startsWith("time("));
  }
}
