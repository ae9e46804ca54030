package io.gpufn.kernels.scan;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Scans each list. The arguments are the lists, then each of {@code options}: a value per row, or
 * for a weight or reset possibly a list.
 *
 * @param floating whether a sum or product is of doubles rather than longs
 * @param refuseOverflow whether an integer overflow throws {@link ArithmeticException}
 */
public record PrefixScan(
    ScanOp op,
    boolean floating,
    Set<ScanOption> options,
    boolean exclusive,
    boolean reverse,
    boolean refuseOverflow)
    implements Kernel {

  private static final ScanOption[] OPTIONS = ScanOption.values();

  public boolean has(ScanOption option) {
    return options.contains(option);
  }

  /** The option's position among the arguments, or -1. */
  public int argumentIndex(ScanOption option) {
    return has(option)
        ? (int) options.stream().filter(other -> other.compareTo(option) <= 0).count()
        : -1;
  }

  public boolean isClamped() {
    return has(ScanOption.FLOOR) || has(ScanOption.CAP);
  }

  /** How results are stored, given how the values are. */
  public Kind resultKind(Kind values) {
    return op.picks() ? values : floating ? Kind.DOUBLE : Kind.LONG;
  }

  /** The arithmetic for values of this kind. */
  public Step step(Kind values) {
    if (op.picks()) {
      return new Step.Pick(op, values);
    }
    boolean multiplies = op == ScanOp.PRODUCT;
    return floating ? new Step.OfDoubles(multiplies) : new Step.OfLongs(multiplies, refuseOverflow);
  }

  /** The values, then each {@link ScanOption}'s argument or {@code absent}. */
  public <T> List<T> spread(List<T> arguments, T absent) {
    Iterator<T> given = arguments.iterator();
    List<T> all = new ArrayList<>(List.of(given.next()));
    for (ScanOption option : OPTIONS) {
      all.add(has(option) ? given.next() : absent);
    }
    return all;
  }

  /** A flat argument as {@link #step} reads it. Reset flags need only be zero or not. */
  public long[] operandBits(Column column) {
    if (!floating || op.picks()) {
      return column.bits();
    }
    long[] bits = new long[column.size()];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = Double.doubleToRawLongBits(column.number(i));
    }
    return bits;
  }

  @Override
  public Column run(Column... arguments) {
    Kind values = arguments[0].elements().kind();
    return run(step(values), resultKind(values), arguments);
  }

  /** Scans with the given arithmetic. */
  public Column run(Step step, Kind resultKind, Column... arguments) {
    Column rows = arguments[0];
    long[][] bits = new long[arguments.length][];
    Arrays.setAll(bits, i -> operandBits(innermost(arguments[i])));
    long[] results = new long[rows.elements().size()];
    BitSet nulls = new BitSet(0);
    Scanner scanner = new Scanner(step, exclusive);
    for (int row = 0; row < rows.size(); row++) {
      if (rows.isNull(row)) {
        continue;
      }
      Operand[] operands = new Operand[1 + OPTIONS.length];
      operands[0] = operand(arguments, 0, bits[0], row);
      for (int option = 0, i = 1; option < OPTIONS.length; option++) {
        boolean given = i < arguments.length && has(OPTIONS[option]);
        operands[1 + option] = given ? operand(arguments, i, bits[i++], row) : Operand.ABSENT;
      }
      Scanner.Inputs inputs = Scanner.Inputs.of(operands);
      int first = reverse ? rows.length(row) - 1 : 0;
      scanner.restart(inputs, 0);
      scanner.scan(
          inputs, first, rows.length(row), reverse ? -1 : 1, results, nulls, rows.start(row));
    }
    Column elements = Column.fromBits(resultKind, results.length, results, nulls);
    return Column.list(rows.size(), rows.offsets(), rows.nulls(), elements);
  }

  private static Column innermost(Column argument) {
    return argument.kind() == Kind.LIST ? argument.elements() : argument;
  }

  private Operand operand(Column[] arguments, int index, long[] bits, int row) {
    Column argument = arguments[index];
    int length = arguments[0].length(row);
    if (argument.isNull(row)) {
      return Operand.ABSENT;
    }
    if (argument.kind() != Kind.LIST) {
      return Operand.of(bits, null, row, 0);
    }
    if (argument.length(row) != length) {
      throw new InvalidInputException(
          index == argumentIndex(ScanOption.WEIGHT) ? "weight" : "reset",
          "have the length of `x`, " + length,
          argument.length(row));
    }
    return Operand.of(bits, argument.elements().nulls(), argument.start(row), 1);
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    return new ScanLaunch(this, scope, spread(List.of(arguments), DeviceColumn.ABSENT)).run();
  }
}
