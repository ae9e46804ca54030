package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.WithConstants;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** {@code prefix_scan(x)} of arrays of integers, floats or doubles. An overflow is an error. */
public final class PrefixScanUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public PrefixScanUdf(DataType elementType, ScanOp op) {
    this(elementType, op, Map.of(), false, false);
  }

  /** A scan with a constant {@code weight}, {@code initial}, {@code floor} or {@code cap}. */
  public PrefixScanUdf(
      DataType elementType,
      ScanOp op,
      Map<ScanOption, ? extends Number> options,
      boolean exclusive,
      boolean reverse) {
    super(call(elementType, op, new TreeMap<>(options), exclusive, reverse));
  }

  private static Call call(
      DataType element,
      ScanOp op,
      SortedMap<ScanOption, Number> options,
      boolean exclusive,
      boolean reverse) {
    if (!Types.isNumber(element) || element instanceof DecimalType) {
      throw new InvalidInputException(
          "elementType", "be an integer, FLOAT or DOUBLE", element.sql());
    }
    Optional<String> conflict = ScanCalls.conflict(op, options.keySet());
    if (conflict.isPresent()) {
      throw new IllegalArgumentException(conflict.get());
    }
    boolean floating =
        !Types.isInteger(element)
            || options.values().stream()
                .anyMatch(n -> !(n instanceof Long || n instanceof Integer));
    List<Column> constants =
        options.values().stream()
            .map(value ->
                op.picks()
                    ? Constants.column(element, List.of(value))
                    : floating
                        ? Constants.of(value.doubleValue())
                        : Constants.of(value.longValue()))
            .toList();
    PrefixScan scan =
        new PrefixScan(
            op, floating && !op.picks(), Set.copyOf(options.keySet()), exclusive, reverse, true);
    DataType result = op.picks() ? element : floating ? DataTypes.DoubleType : DataTypes.LongType;
    return Call.of(
        ScanCalls.SCAN,
        new WithConstants(scan, constants),
        Types.nested(result, 1),
        Types.nested(element, 1));
  }
}
