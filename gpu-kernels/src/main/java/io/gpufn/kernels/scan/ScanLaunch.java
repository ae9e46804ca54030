package io.gpufn.kernels.scan;

import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.LookBack;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Runs {@link PrefixScan} on one batch on a GPU. {@code scan_layout.cuh} has the design. */
final class ScanLaunch {
  private static final CudaFunction PLAN = new CudaFunction("scan", "plan");

  /** The size of a window's two {@code Span}s. */
  private static final int WINDOW_BYTES = 64;

  /** The fields of {@code Findings}. */
  private static final int BAD_OPTIONS = 0;

  private static final int OVERFLOW = 1;
  private static final int DOUBT = 2;
  private static final int FINDINGS = 4;

  private final PrefixScan scan;
  private final DeviceScope scope;
  private final List<DeviceColumn> operands;
  private final DeviceColumn rows;
  private final boolean weightsVary;

  /** {@code operands} are the values, then each {@link ScanOption}'s argument. */
  ScanLaunch(PrefixScan scan, DeviceScope scope, List<DeviceColumn> operands) {
    this.scan = scan;
    this.scope = scope;
    this.operands = operands;
    rows = operands.getFirst();
    weightsVary = operands.get(1 + ScanOption.WEIGHT.ordinal()).kind() == Kind.LIST;
  }

  DeviceColumn run() {
    DeviceColumn values = rows.elements();
    boolean nullable = values.validity() != 0 || scan.exclusive();
    DeviceColumn results =
        DeviceColumns.flat(scope, scan.resultKind(values.kind()), values.size(), nullable);
    DeviceColumn lists = DeviceColumns.withElements(scope, rows, results);
    if (rows.size() > 0) {
      scanInto(results);
    }
    return lists;
  }

  private void scanInto(DeviceColumn results) {
    // BlockScanner.CAPACITY. What a tile leaves of it is for short rows that cross a window's end.
    int capacity = DeviceScope.BLOCK * (weightsVary ? 7 : 15);
    int tile = capacity - DeviceScope.BLOCK;
    int windows = Math.ceilDiv(results.size(), tile);
    long spans = scope.allocate((long) windows * WINDOW_BYTES);
    long mailboxBytes = LookBack.bytes(windows);
    long mailboxes = scope.allocateFilled(mailboxBytes + FINDINGS * Integer.BYTES + rows.size(), 0);
    long findings = mailboxes + mailboxBytes;
    long doubtfulRows = findings + FINDINGS * Integer.BYTES;
    long[] image =
        DeviceScope.struct(
            DeviceScope.struct(
                operands.stream().flatMap(each -> Stream.of(each, each.elements())).toArray()),
            results,
            spans,
            mailboxes,
            doubtfulRows,
            findings,
            scan.exclusive(),
            scan.reverse(),
            scan.refuseOverflow() && !scan.floating());

    int rowsToCheck = scan.options().isEmpty() ? 0 : rows.size();
    int threads = Math.max(windows, rowsToCheck);
    scope.forEach(PLAN, threads, image, windows, tile, capacity, rowsToCheck, scan.floating());
    scope.launch(new CudaFunction("scan", operator()), windows, image);
    if (awaitDoubt(findings)) {
      scope.fill(mailboxes, mailboxBytes, 0);
      scope.launch(new CudaFunction("scan", operator() + "_in_order"), windows, image);
      awaitDoubt(findings);
    }
  }

  /** Waits for the kernels, and says whether some rows must be redone in order. */
  private boolean awaitDoubt(long findings) {
    int[] found = (int[]) scope.read(Kind.INT, findings, FINDINGS);
    if (found[BAD_OPTIONS] != 0 || found[OVERFLOW] != 0) {
      throw DeviceDeclinedException.refusedValue();
    }
    return found[DOUBT] != 0;
  }

  /** The name of the kernel in {@code scan.cu}. */
  private String operator() {
    String name = scan.op().name();
    if (scan.has(ScanOption.WEIGHT)) {
      name = weightsVary ? "recurrence" : "decay";
    } else if (scan.isClamped()) {
      name = "clamped";
    }
    Kind result = scan.resultKind(rows.elements().kind());
    String type = scan.op() == ScanOp.FILL ? "" : "_" + (result.isFloating() ? result : Kind.LONG);
    return (name + type).toLowerCase(Locale.ROOT);
  }
}
