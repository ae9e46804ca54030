package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.Arrays;
import java.util.BitSet;

/** {@link Permutation} as a function of three columns: position, size and seed. */
public record ShuffleIndex() implements Kernel {
  private static final CudaFunction SHUFFLE_INDEX = new CudaFunction("shuffle", "shuffle_index");

  @Override
  public Batching batching() {
    return Batching.ALWAYS;
  }

  @Override
  public Column run(Column... arguments) {
    int rows = arguments[0].size();
    long[] values = Arrays.copyOf(arguments[0].bits(), rows);
    long[] sizes = arguments[1].bits();
    long[] seeds = arguments[2].bits();
    BitSet nulls = Column.nullInAny(arguments);
    // Neighbouring rows with one size and seed share their round keys.
    for (int from = nulls.nextClearBit(0), to; from < rows; from = nulls.nextClearBit(to)) {
      long n = sizes[from];
      to = from + 1;
      while (to < rows && sizes[to] == n && seeds[to] == seeds[from] && !nulls.get(to)) {
        to++;
      }
      new Permute(n, seeds[from]).apply(values, from, to);
    }
    return Column.flat(Kind.LONG, rows, values, nulls);
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    DeviceColumn out = DeviceColumns.flat(scope, Kind.LONG, arguments[0].size(), true);
    // Several rows a thread spread the cost of the round keys and even out the cycle walks.
    long threads = (out.size() + 7L) / 8;
    scope.forEach(
        SHUFFLE_INDEX, threads, arguments[0], arguments[1], arguments[2], out, scope.faultFlag());
    scope.declineOnFault();
    return out;
  }
}
