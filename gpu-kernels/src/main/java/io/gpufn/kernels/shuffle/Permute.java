package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceScope;
import java.util.Arrays;
import java.util.BitSet;

/** {@link ShuffleIndex} with one size and one seed, as a function of the positions. */
public record Permute(long n, long seed) implements Kernel {
  @Override
  public Batching batching() {
    return Batching.ALWAYS;
  }

  @Override
  public Column run(Column... positions) {
    int rows = positions[0].size();
    long[] values = Arrays.copyOf(positions[0].bits(), rows);
    BitSet nulls = Column.nullInAny(positions);
    for (int from = nulls.nextClearBit(0), to; from < rows; from = nulls.nextClearBit(to)) {
      to = nulls.nextSetBit(from) < 0 ? rows : nulls.nextSetBit(from);
      apply(values, from, to);
    }
    return Column.flat(Kind.LONG, rows, values, nulls);
  }

  /** Replaces each of the positions {@code values[from, to)} by its value. */
  void apply(long[] values, int from, int to) {
    for (int i = from; i < to; i++) {
      if (values[i] < 0 || values[i] >= n) {
        throw new InvalidInputException("i", "be in [0, " + n + ")", values[i]);
      }
    }
    Permutation.of(n, seed).apply(values, from, to);
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... positions) {
    if (n < 1) {
      throw DeviceDeclinedException.refusedValue();
    }
    return Permutation.of(n, seed).launch(scope, positions[0]);
  }
}
