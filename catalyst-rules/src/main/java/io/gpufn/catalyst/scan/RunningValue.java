package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import java.io.Serializable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/**
 * One scan of a window.
 *
 * @param function the SQL function that it computes, which may be a built-in one
 * @param type the type of its results
 * @param peers whether tied rows share the value of the last of them, as in a RANGE frame
 */
public record RunningValue(String function, PrefixScan scan, DataType type, boolean peers)
    implements Serializable {
  /** Whether cutting a group would change a built-in function's result, by rounding otherwise. */
  boolean needsWholeGroups() {
    return scan.floating() && !function.equals(ScanCalls.SCAN);
  }

  /** Whether the value after some rows is the same in whatever order they come. */
  boolean ignoresOrder() {
    boolean hasEqualsThatDiffer = !Types.isFixedWidth(type) || Layout.of(type).kind().isFloating();
    return scan.options().isEmpty()
        && scan.op() != ScanOp.FILL
        && (!hasEqualsThatDiffer || type instanceof DecimalType);
  }
}
