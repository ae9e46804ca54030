package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Errors;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.scan.PrefixScan;
import java.io.Serializable;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.NumericEvalContext;
import org.apache.spark.sql.types.DataType;

/**
 * One scan of a window.
 *
 * @param function the SQL function that it computes, which may be a built-in one
 * @param type the type of its results
 * @param peers whether tied rows share the value of the last of them, as in a RANGE frame
 */
public record RunningValue(String function, PrefixScan scan, DataType type, boolean peers)
    implements Serializable {
  /** Runs a loop of this scan, and gives its errors the form that the function's users know. */
  <T> T naming(Supplier<T> loop) {
    try {
      return loop.get();
    } catch (InvalidInputException e) {
      throw Errors.invalidValue(function, e, type);
    } catch (ArithmeticException e) {
      if (!function.equals(ScanCalls.SCAN)) {
        // Spark's SUM fails with the error of its addition.
        new Add(
                Trees.literal(Long.MAX_VALUE),
                Trees.literal(1L),
                new NumericEvalContext(EvalMode.ANSI(), true))
            .eval(null);
      }
      throw Errors.overflow(function);
    }
  }
}
