package io.gpufn.kernels.testing;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.BitSet;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Large list columns, in the mixes of lengths that GPU kernels must share out among threads. */
public final class Shapes {
  /** A simulator is slow, and only a real card can show a race. */
  public static final int SCALE = System.getenv("CUDASIM") == null ? 8 : 1;

  private Shapes() {}

  /** The lengths of rows with about this many elements in all. Some are empty. */
  public static int[] lengths(Random random, int elements) {
    int usual = 1 << random.nextInt(1, 14);
    int longOdds = random.nextBoolean() ? Integer.MAX_VALUE : elements / usual / 4 + 1;
    IntStream.Builder lengths = IntStream.builder();
    for (int left = elements, length; left > 0; left -= length) {
      length =
          random.nextInt(longOdds) == 0 ? random.nextInt(elements / 2) : random.nextInt(usual + 1);
      lengths.add(length);
    }
    return lengths.build().toArray();
  }

  /** Rows of these lengths, in which an element is NULL with the given probability. */
  public static Column lists(
      Random random, Kind kind, double nullShare, IntToDoubleFunction value, int... lengths) {
    int[] offsets = new int[lengths.length + 1];
    for (int row = 0; row < lengths.length; row++) {
      offsets[row + 1] = offsets[row] + lengths[row];
    }
    long[] bits = new long[offsets[lengths.length]];
    BitSet nulls = new BitSet();
    for (int i = 0; i < bits.length; i++) {
      double real = value.applyAsDouble(i);
      bits[i] =
          switch (kind) {
            case DOUBLE -> Double.doubleToRawLongBits(real);
            case FLOAT -> Float.floatToRawIntBits((float) real);
            default -> (long) real;
          };
      nulls.set(i, nullShare > 0 && random.nextDouble() < nullShare);
    }
    return Column.list(
        lengths.length, offsets, null, Column.fromBits(kind, bits.length, bits, nulls));
  }
}
