package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Inputs that the peers in {@code benchmarks/gpu} make too, from the same hash of each position.
 */
final class Inputs {
  private Inputs() {}

  static Column longs(int count, IntToLongFunction value) {
    return Column.flat(
        Kind.LONG, count, IntStream.range(0, count).parallel().mapToLong(value).toArray(), null);
  }

  /** Random integers below 2^bits. */
  static Column small(int count, int bits) {
    return longs(count, i -> Hashing.mix(i) >>> (Long.SIZE - bits));
  }

  /** Floats or doubles. */
  static Column reals(Kind kind, int count, IntToDoubleFunction value) {
    Object values = kind.newArray(count);
    IntStream.range(0, count)
        .parallel()
        .forEach(i -> {
          double real = value.applyAsDouble(i);
          kind.set(
              values,
              i,
              kind == Kind.FLOAT
                  ? Float.floatToRawIntBits((float) real)
                  : Double.doubleToRawLongBits(real));
        });
    return Column.flat(kind, count, values, null);
  }

  /** Random whole floats below 2^24. */
  static Column floats(int count) {
    return reals(Kind.FLOAT, count, i -> Hashing.mix(i) >>> 40);
  }

  /** Distinct strings of 21 bytes: every {@code stride}-th of one sequence. */
  static Column names(int count, int stride) {
    ColumnBuilder names = new ColumnBuilder(Kind.BYTES, count);
    for (long i = 0; i < count; i++) {
      byte[] name =
          ("user-" + HexFormat.of().toHexDigits(Hashing.mix(i * stride)))
              .getBytes(StandardCharsets.US_ASCII);
      names.appendBytes(name, 0, name.length);
    }
    return names.build();
  }

  /** The values, with a random eighth of them NULL. */
  static Column withNulls(Column values) {
    long[] words =
        longs(
                values.size() / Long.SIZE,
                i -> Hashing.random(1, i) & Hashing.random(2, i) & Hashing.random(3, i))
            .bits();
    return Column.flat(values.kind(), values.size(), values.data(), BitSet.valueOf(words));
  }

  /** A row starts at one position in 256, at random. */
  static Column ragged(Column values) {
    return cut(values, i -> (Hashing.mix(i) & 255) == 0);
  }

  /** Rows of 64, and one that holds half of the values. */
  static Column skewed(Column values) {
    return cut(values, i -> i % 64 == 0 && i <= values.size() / 2);
  }

  private static Column cut(Column values, IntPredicate startsRow) {
    int n = values.size();
    int[] offsets =
        IntStream.rangeClosed(0, n).parallel().filter(i -> i == n || startsRow.test(i)).toArray();
    return Column.list(offsets.length - 1, offsets, null, values);
  }

  /** The values as rows of one length. */
  static Column rowsOf(int length, Column values) {
    int rows = values.size() / length;
    return Column.list(
        rows, IntStream.rangeClosed(0, rows).map(row -> row * length).toArray(), null, values);
  }

  /** The sum of the innermost values, which are whole; of a struct, its first field's. */
  static long sum(Column column) {
    return column.kind().isFixedWidth()
        ? IntStream.range(0, column.size())
            .parallel()
            .filter(i -> !column.isNull(i))
            .mapToLong(i -> column.kind().isFloating() ? (long) column.number(i) : column.bits(i))
            .sum()
        : sum(column.child(0));
  }
}
