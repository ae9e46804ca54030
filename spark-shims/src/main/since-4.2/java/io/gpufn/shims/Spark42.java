package io.gpufn.shims;

import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;

/** What Spark 4.2 changed. */
public final class Spark42 {
  private Spark42() {}

  /** The name under which a running session finds a function with no qualifier. */
  public static FunctionIdentifier builtIn(String name) {
    return FunctionRegistry$.MODULE$.builtinFunctionIdentifier(name);
  }
}
