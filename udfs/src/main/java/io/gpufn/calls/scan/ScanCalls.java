package io.gpufn.calls.scan;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** The calls of the array form of {@code prefix_scan}. */
public final class ScanCalls {
  public static final String SCAN = "prefix_scan";

  private ScanCalls() {}

  /** Why these options cannot go together, if they cannot. */
  public static Optional<String> conflict(ScanOp op, Set<ScanOption> options) {
    boolean clamped = options.contains(ScanOption.FLOOR) || options.contains(ScanOption.CAP);
    boolean weighted = options.contains(ScanOption.WEIGHT);
    if (op != ScanOp.SUM && (clamped || weighted)) {
      return Optional.of("`weight`, `floor` and `cap` need `op` to be 'sum'");
    }
    return clamped && weighted
        ? Optional.of("`floor` and `cap` cannot be combined with `weight`")
        : Optional.empty();
  }

  /** Whether the running value fits in 64 bits, so that a GPU can scan it. */
  public static boolean isPrimitive(DataType result) {
    return Types.isFixedWidth(result);
  }

  /** A scan whose elements become {@code result}; the arguments are {@link PrefixScan}'s. */
  public static Call scan(PrefixScan scan, DataType result, DataType... arguments) {
    boolean primitive = isPrimitive(result);
    Operation operation = primitive ? scan : new OfObjects(scan, List.of(arguments), result);
    return Call.of(SCAN, operation, Types.nested(result, 1), arguments)
        .jvmOnlyIf(!primitive, "the running value is wider than 64 bits");
  }

  /** Scans handles to the values in place of the values. */
  record OfObjects(PrefixScan scan, List<DataType> argumentTypes, DataType result)
      implements HostKernel {
    @Override
    public Column run(Column... arguments) {
      ObjectStep step = new ObjectStep(scan.op(), result, scan.refuseOverflow());
      Column[] handles = arguments.clone();
      for (int i = 0; i < handles.length; i++) {
        if (i != scan.argumentIndex(ScanOption.RESET)) {
          DataType type =
              i == 0 ? ((ArrayType) argumentTypes.get(0)).elementType() : argumentTypes.get(i);
          handles[i] =
              arguments[i].mapInner(
                  i == 0 ? 1 : 0, values -> step.handles(Layout.of(type), values));
        }
      }
      return scan.run(step, Kind.LONG, handles).mapInner(1, step::values);
    }
  }
}
