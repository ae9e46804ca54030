package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * A stateless random permutation of 0..n-1: the 24-round Feistel bijection of "Bandwidth-Optimal
 * Random Shuffling for GPUs" (arXiv 2106.06161) with cycle walking. Given the same round keys it
 * equals libcu++'s {@code cuda::shuffle_iterator}.
 */
public final class Permutation {
  static final int ROUNDS = 24;
  private static final CudaFunction PERMUTE = new CudaFunction("shuffle", "permute");
  private static final long MULTIPLIER = 0xD2B74407B1CE6E93L;

  /** Narrower networks favour some orders of a few items. */
  private static final int MIN_BITS = 8;

  /** Values encrypted side by side; they stay in the first-level cache. */
  private static final int LANES = 512;

  private final long n;
  private final int[] keys;
  private final int leftBits;
  private final int rightBits;

  Permutation(long n, int[] keys) {
    int bits = Math.max(MIN_BITS, Long.SIZE - Long.numberOfLeadingZeros(n - 1));
    this.n = n;
    this.keys = keys;
    this.leftBits = bits / 2;
    this.rightBits = bits - leftBits;
  }

  /** The keys depend on n too: else the permutations of nearby sizes would be nested. */
  public static Permutation of(long n, long seed) {
    long state = Hashing.mix(Hashing.random(seed, 0) ^ n);
    int[] keys = new int[ROUNDS];
    for (int j = 0; j < ROUNDS / 2; j++) {
      long pair = Hashing.random(state, j);
      keys[2 * j] = (int) pair;
      keys[2 * j + 1] = (int) (pair >>> 32);
    }
    return new Permutation(n, keys);
  }

  /** Visits the values at positions [from, to), in order. */
  public void forEach(long from, long to, LongConsumer visit) {
    long[] values = new long[(int) Math.min(to - from, 8 * LANES)];
    for (long first = from; first < to; first += values.length) {
      int count = (int) Math.min(values.length, to - first);
      for (int i = 0; i < count; i++) {
        values[i] = first + i;
      }
      apply(values, 0, count);
      Arrays.stream(values, 0, count).forEach(visit);
    }
  }

  /** Replaces each of {@code values[from, to)}, which must be in 0..n-1, by its image. */
  public void apply(long[] values, int from, int to) {
    int lanes = Math.min(LANES, to - from);
    int[] left = new int[lanes];
    int[] right = new int[lanes];
    int[] owner = new int[lanes];
    int walking = 0;
    // A lane whose value has landed below n is refilled, so that all lanes stay busy.
    for (int next = from; next < to || walking > 0; ) {
      while (walking < lanes && next < to) {
        owner[walking++] = next++;
      }
      for (int lane = 0; lane < walking; lane++) {
        long x = values[owner[lane]];
        left[lane] = (int) (x >>> rightBits);
        right[lane] = (int) (x & ((1L << rightBits) - 1));
      }
      encrypt(left, right, walking);
      int count = walking;
      walking = 0;
      for (int lane = 0; lane < count; lane++) {
        long x = (long) left[lane] << rightBits | (right[lane] & ((1L << rightBits) - 1));
        values[owner[lane]] = x;
        owner[walking] = owner[lane];
        walking += (int) ((n - 1 - x) >>> 63);
      }
    }
  }

  /** The image of each position, on a GPU. */
  DeviceColumn launch(DeviceScope scope, DeviceColumn positions) {
    int rows = positions.size();
    long values = scope.allocate((long) rows * Long.BYTES);
    long validity = DeviceColumns.copyValidity(scope, positions);
    // Several rows a thread even out the cycle walks.
    scope.forEach(PERMUTE, Math.ceilDiv(rows, 8), image(), positions, values, scope.faultFlag());
    scope.declineOnFault();
    return new DeviceColumn(Kind.LONG, rows, values, validity, 0, List.of());
  }

  /** The memory image of {@code Permutation} in {@code permutation.cuh}. */
  private long[] image() {
    long[] keyPairs = MemorySegment.ofArray(keys).toArray(ValueLayout.JAVA_LONG_UNALIGNED);
    return DeviceScope.struct(keyPairs, n, leftBits | (long) rightBits << Integer.SIZE);
  }

  /** The right half may hold stray high bits; they never reach the bits that count. */
  private void encrypt(int[] left, int[] right, int count) {
    int leftMask = (int) ((1L << leftBits) - 1);
    int odd = rightBits - leftBits;
    if (leftBits <= Short.SIZE && count >= 2 * Integer.SIZE) {
      for (int key : keys) {
        narrowRound(left, right, count, key, leftMask, leftBits, odd);
      }
      return;
    }
    // Two lanes at a time, since one round waits for the last.
    for (int lane = 0; lane < count; lane += 2) {
      int other = Math.min(lane + 1, count - 1);
      int left0 = left[lane];
      int right0 = right[lane];
      int left1 = left[other];
      int right1 = right[other];
      for (int key : keys) {
        long product0 = MULTIPLIER * left0;
        long product1 = MULTIPLIER * left1;
        left0 = ((int) (product0 >>> 32) ^ key ^ right0) & leftMask;
        left1 = ((int) (product1 >>> 32) ^ key ^ right1) & leftMask;
        right0 = (int) product0 << odd | (right0 >>> leftBits & odd);
        right1 = (int) product1 << odd | (right1 >>> leftBits & odd);
      }
      left[lane] = left0;
      right[lane] = right0;
      left[other] = left1;
      right[other] = right1;
    }
  }

  /**
   * One round in 32-bit arithmetic, which the JIT vectorizes. The left half has 16 bits at most.
   */
  private static void narrowRound(
      int[] left, int[] right, int count, int key, int leftMask, int leftBits, int odd) {
    for (int lane = 0; lane < count; lane++) {
      int x = left[lane];
      int middle =
          (int) (MULTIPLIER >>> 16 & 0xFFFF) * x + (((int) (MULTIPLIER & 0xFFFF) * x) >>> 16);
      int high = (int) (MULTIPLIER >>> 32) * x + (middle >>> 16);
      left[lane] = (high ^ key ^ right[lane]) & leftMask;
      right[lane] = ((int) MULTIPLIER * x) << odd | (right[lane] >>> leftBits & odd);
    }
  }
}
