package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Offsets;
import java.util.BitSet;

/**
 * The first k values of a random order of 0..n-1 that are not excluded. The arguments are n and the
 * seed, then the key and the list of exclusions where the call has them.
 */
public record ShuffleSample(long k, boolean keyed, boolean excluding) implements Kernel {
  /** What a NULL key counts as. */
  public static final long NULL_KEY = Long.MIN_VALUE;

  private static final CudaFunction COLLECT = new CudaFunction("shuffle", "collect_exclusions");
  private static final CudaFunction OFFSETS = new CudaFunction("shuffle", "sample_offsets");
  private static final CudaFunction SAMPLE = new CudaFunction("shuffle", "sample");
  private static final CudaFunction EXCLUDING = new CudaFunction("shuffle", "sample_excluding");

  /**
   * Up to this n the order is a Fisher-Yates shuffle. {@link Permutation} would walk 256 / n cycles
   * for each value, and cannot reach every order.
   */
  private static final int SMALL_RANGE = 256;

  /** Values that a GPU thread draws with one set of round keys, which cost as much as three. */
  private static final int VALUES_PER_THREAD = 16;

  private static final long MIN_GPU_VALUES = 1 << 18;

  public ShuffleSample {
    if (k < 0) {
      throw new InvalidInputException("k", "not be negative", k);
    }
  }

  @Override
  public boolean mayPayForCopies() {
    // Each value costs a CPU 24 multiplications in a row, and PCIe eight bytes.
    return k >= 16 && !excluding;
  }

  @Override
  public boolean paysForCopies(int rows) {
    return mayPayForCopies() && Math.min(k, MIN_GPU_VALUES) * rows >= MIN_GPU_VALUES;
  }

  @Override
  public Column run(Column... arguments) {
    Column sizes = arguments[0];
    int rows = sizes.size();
    BitSet nulls = Column.nullInAny(sizes, arguments[1]);
    ColumnBuilder samples = new ColumnBuilder(Kind.LIST, rows, new ColumnBuilder(Kind.LONG, 0));
    for (int row = 0; row < rows; row++) {
      if (nulls.get(row)) {
        samples.appendNull();
        continue;
      }
      long n = sizes.bits(row);
      long seed = arguments[1].bits(row);
      if (keyed) {
        seed = seedOf(seed, arguments[2].isNull(row) ? NULL_KEY : arguments[2].bits(row));
      }
      long[] sample =
          draw(
              n,
              seed,
              excluding ? Exclusions.of(arguments[arguments.length - 1], row, n) : Exclusions.NONE);
      samples
          .child(0)
          .append(Column.flat(Kind.LONG, sample.length, sample, null), 0, sample.length);
      samples.endRow();
    }
    return samples.build();
  }

  /** The seed of a row with this key. */
  public static long seedOf(long seed, long key) {
    return Hashing.random(Hashing.mix(seed), key);
  }

  /** One row's sample, with nothing excluded. */
  public long[] draw(long n, long seed) {
    return draw(n, seed, Exclusions.NONE);
  }

  private long[] draw(long n, long seed, Exclusions excluded) {
    if (n < 0) {
      throw new InvalidInputException("n", "not be negative", n);
    }
    long length = Math.min(k, n - excluded.size());
    if (length > Limits.MAX_SAMPLE_SIZE) {
      throw new InvalidInputException("k", "be at most " + Limits.MAX_SAMPLE_SIZE, k);
    }
    long[] sample = new long[(int) length];
    if (n <= SMALL_RANGE) {
      shuffleSmall((int) n, seed, excluded, sample);
    } else {
      walk(Permutation.of(n, seed), excluded, sample);
    }
    return sample;
  }

  private static void shuffleSmall(int n, long seed, Exclusions excluded, long[] sample) {
    long state = Hashing.mix(Hashing.random(seed, 1) ^ n);
    // Each place holds its value XOR its position, so that the zeroed array is 0..n-1.
    byte[] moved = new byte[n];
    for (int step = 0, kept = 0; kept < sample.length; step++) {
      int partner = step + Hashing.below(Hashing.random(state, step), n - step);
      int value = (moved[partner] & 0xFF) ^ partner;
      moved[partner] = (byte) (moved[step] ^ step ^ partner);
      if (!excluded.contains(value)) {
        sample[kept++] = value;
      }
    }
  }

  /** Draws as many values as are missing, until none is: k plus the exclusions at most. */
  private static void walk(Permutation order, Exclusions excluded, long[] sample) {
    long position = 0;
    for (int kept = 0; kept < sample.length; ) {
      for (int i = kept; i < sample.length; i++) {
        sample[i] = position++;
      }
      order.apply(sample, kept, sample.length);
      for (int i = kept; i < sample.length; i++) {
        if (!excluded.contains(sample[i])) {
          sample[kept++] = sample[i];
        }
      }
    }
  }

  /** In place of n it also takes lists, and then draws positions among all their elements. */
  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    DeviceColumn sizes = arguments[0];
    DeviceColumn seeds = arguments[1];
    DeviceColumn keys = keyed ? arguments[2] : DeviceColumn.ABSENT;
    int rows = sizes.size();
    long[] excluded =
        collectExclusions(
            scope, excluding ? arguments[arguments.length - 1] : DeviceColumn.ABSENT, sizes);
    long validity = DeviceColumns.allValid(scope, rows);
    Offsets offsets =
        Offsets.write(
            scope,
            OFFSETS,
            rows,
            Long.BYTES,
            sizes,
            seeds,
            excluded,
            k,
            Limits.MAX_SAMPLE_SIZE,
            validity);
    DeviceColumn values = DeviceColumns.flat(scope, Kind.LONG, offsets.total(), false);
    // A long row among short ones still gets a warp.
    int forLongest = DeviceColumns.threadsPerRow(offsets.longest(), 1, 16 * VALUES_PER_THREAD);
    if (excluding) {
      int team = Math.max(DeviceColumns.threadsPerRow(offsets.total(), rows, 4), forLongest);
      scope.forEach(
          EXCLUDING,
          (long) rows * team,
          sizes,
          seeds,
          keys,
          excluded,
          offsets.address(),
          team,
          values.data());
    } else {
      int mean = offsets.total() / Math.max(rows, 1);
      int team = Integer.highestOneBit(Math.max(mean / VALUES_PER_THREAD, forLongest));
      int blocks = DeviceScope.blocks((long) rows * team);
      int log2Team = Integer.numberOfTrailingZeros(team);
      scope.launch(SAMPLE, blocks, sizes, seeds, keys, offsets.address(), log2Team, values.data());
    }
    return DeviceColumn.list(rows, validity, offsets.address(), values);
  }

  /** Returns the memory image of {@code Exclusions} in {@code shuffle.cu}. */
  private long[] collectExclusions(DeviceScope scope, DeviceColumn lists, DeviceColumn sizes) {
    int values = lists.elements().size();
    long slots = excluding ? scope.allocateFilled(2L * values * Long.BYTES, 0xFF) : 0;
    long counts = excluding ? scope.allocateFilled((long) sizes.size() * Integer.BYTES, 0) : 0;
    long[] image = DeviceScope.struct(lists, lists.elements(), slots, counts);
    if (excluding && sizes.size() > 0) {
      scope.forEach(COLLECT, values, image, sizes);
    }
    return image;
  }
}
