package io.gpufn.bridge;

import org.apache.spark.SparkThrowable;

/** An error that a gpufn function raises while a query runs. */
public final class GpuFnException extends RuntimeException implements SparkThrowable {
  private static final long serialVersionUID = 1;

  private final String condition;
  private final String sqlState;

  GpuFnException(String condition, String sqlState, String message) {
    super("[" + condition + "] " + message + " SQLSTATE: " + sqlState);
    this.condition = condition;
    this.sqlState = sqlState;
  }

  @Override
  public String getCondition() {
    return condition;
  }

  @Override
  public String getSqlState() {
    return sqlState;
  }

  /** The default looks the condition up in Spark's own list. */
  @Override
  public String getDefaultMessageTemplate() {
    return String.valueOf(getMessage());
  }
}
