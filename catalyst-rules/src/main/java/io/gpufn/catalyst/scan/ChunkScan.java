package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Layout;
import io.gpufn.calls.scan.ObjectStep;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.scan.Operand;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOption;
import io.gpufn.kernels.scan.Scanner;
import io.gpufn.kernels.scan.Step;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** One scan's inputs in one sorted chunk of rows, ready for the plain loop. */
final class ChunkScan {
  private final RunningValue value;
  private final int rows;
  private final Step step;
  private final Kind kind;
  private final Scanner.Inputs inputs;

  /**
   * Prepares the loop.
   *
   * @param arguments those of {@link PrefixScan}, one value per row
   * @param layouts their layouts
   * @param groupStarts the rows at which the scan starts afresh, whatever {@code reset} says
   */
  ChunkScan(RunningValue value, List<Column> arguments, List<Layout> layouts, BitSet groupStarts) {
    this.value = value;
    PrefixScan scan = value.scan();
    rows = arguments.get(0).size();
    step = newStep(value);
    kind = step instanceof ObjectStep ? Kind.LONG : Layout.of(value.type()).kind();
    List<Operand> given = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Column column = arguments.get(i);
      if (step instanceof ObjectStep objects && i != scan.argumentIndex(ScanOption.RESET)) {
        column = objects.handles(layouts.get(i), column);
      }
      given.add(Operand.of(scan.operandBits(column), column.nulls(), 0, 1));
    }
    Operand[] all = scan.spread(given, Operand.ABSENT).toArray(Operand[]::new);
    if (!groupStarts.isEmpty()) {
      int reset = 1 + ScanOption.RESET.ordinal();
      long[] resets = new long[rows];
      for (int row = 0; row < rows && scan.has(ScanOption.RESET); row++) {
        resets[row] = all[reset].has(row) ? all[reset].get(row) : 0;
      }
      groupStarts.stream().forEach(row -> resets[row] = 1);
      all[reset] = Operand.of(resets, null, 0, 1);
    }
    inputs = Scanner.Inputs.of(all);
  }

  static Step newStep(RunningValue value) {
    PrefixScan scan = value.scan();
    return ScanCalls.isPrimitive(value.type())
        ? scan.step(Layout.of(value.type()).kind())
        : new ObjectStep(scan.op(), value.type(), scan.refuseOverflow());
  }

  static long toBits(Step step, Object value) {
    return step instanceof ObjectStep objects ? objects.handle(value) : (Long) value;
  }

  static Object fromBits(Step step, long bits) {
    return step instanceof ObjectStep objects
        ? InternalRow.copyValue(objects.object(bits))
        : (Object) bits;
  }

  int rows() {
    return rows;
  }

  Step step() {
    return step;
  }

  Scanner.Inputs inputs() {
    return inputs;
  }

  /** The results as bits, and the state after them. */
  record Scanned(long[] bits, BitSet nulls, Running end) {}

  Scanned scan(Running start) {
    return scan(start, inputs, value.scan().exclusive());
  }

  Scanned scan(Running start, Scanner.Inputs with, boolean exclusive) {
    Scanner scanner = new Scanner(step, exclusive);
    Object first = start.value();
    scanner.resume(first != null, first == null ? 0 : toBits(step, first));
    long[] bits = new long[rows];
    BitSet nulls = new BitSet(0);
    scanner.scan(with, 0, rows, 1, bits, nulls, 0);
    return new Scanned(
        bits,
        nulls,
        scanner.exists() ? new Running(fromBits(step, scanner.value())) : Running.NONE);
  }

  /** The value that a group starts from, if it starts at the chunk's first row. */
  Running initial() {
    return inputs.initial().has(0)
        ? new Running(fromBits(step, inputs.initial().get(0)))
        : Running.NONE;
  }

  /**
   * Gives each row the result of the last row that is tied with it, as a RANGE frame does.
   *
   * @param tieStarts the rows that differ from the one before
   * @param lastTie the state at the end of the chunk's last tie, which may be in a later chunk
   */
  void shareAmongPeers(Scanned scanned, BitSet tieStarts, Running lastTie) {
    Object last = lastTie.value();
    boolean isNull = last == null;
    long bits = last == null ? 0 : toBits(step, last);
    for (int row = rows - 1; row >= 0; row--) {
      if (tieStarts.get(row + 1)) {
        isNull = scanned.nulls.get(row);
        bits = scanned.bits[row];
      } else {
        scanned.nulls.set(row, isNull);
        scanned.bits[row] = bits;
      }
    }
  }

  Column results(Scanned scanned) {
    Column column = Column.fromBits(kind, rows, scanned.bits, scanned.nulls);
    return step instanceof ObjectStep objects ? objects.values(column) : column;
  }
}
