package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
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

  /** Random whole floats below 2^24. */
  static Column floats(int count) {
    float[] values = new float[count];
    IntStream.range(0, count).parallel().forEach(i -> values[i] = (float) (Hashing.mix(i) >>> 40));
    return Column.flat(Kind.FLOAT, count, values, null);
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
