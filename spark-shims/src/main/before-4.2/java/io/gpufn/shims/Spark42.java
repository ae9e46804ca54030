package io.gpufn.shims;

import org.apache.spark.sql.catalyst.FunctionIdentifier;

/** Stands in for what Spark 4.2 changed. */
public final class Spark42 {
  private Spark42() {}

  public static FunctionIdentifier builtIn(String name) {
    return new FunctionIdentifier(name);
  }
}
