package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Hashing;
import java.util.function.LongToDoubleFunction;

/** Shares a sample of an exact size out among the parts of its population. */
public final class Hypergeometric {
  /** Outcomes this much rarer than the likeliest are left out. */
  private static final double NEGLIGIBLE = 1e-18;

  private Hypergeometric() {}

  /**
   * How many of k rows, drawn without replacement, fall in one part. The parts are halved until
   * that one is left, so each can work its own share out, and the shares add up.
   *
   * @param starts the rows before each part, and then all rows
   */
  public static long share(long[] starts, int part, long k, long seed) {
    int from = 0;
    int to = starts.length - 1;
    long drawn = Math.min(k, starts[to]);
    while (to - from > 1) {
      int middle = (from + to) >>> 1;
      double uniform = (Hashing.random(seed, middle) >>> 11) * 0x1p-53;
      long first = draw(starts[middle] - starts[from], starts[to] - starts[middle], drawn, uniform);
      if (part < middle) {
        to = middle;
        drawn = first;
      } else {
        from = middle;
        drawn -= first;
      }
    }
    return drawn;
  }

  /** How many of the drawn rows are among the first, by inverting the distribution. */
  private static long draw(long first, long second, long drawn, double uniform) {
    long least = Math.max(0, drawn - second);
    long most = Math.min(drawn, first);
    long mode =
        Math.clamp((long) ((drawn + 1.0) * (first + 1.0) / (first + second + 2.0)), least, most);
    LongToDoubleFunction ratioToNext =
        x -> (double) (first - x) * (double) (drawn - x) / ((x + 1.0) * (second - drawn + x + 1.0));

    long lowest = mode;
    double lowestWeight = 1;
    while (lowest > least && lowestWeight > NEGLIGIBLE) {
      lowestWeight /= ratioToNext.applyAsDouble(--lowest);
    }
    double total = lowestWeight;
    long highest = lowest;
    for (double weight = lowestWeight;
        highest < most && (highest < mode || weight > NEGLIGIBLE); ) {
      weight *= ratioToNext.applyAsDouble(highest++);
      total += weight;
    }
    long x = lowest;
    double weight = lowestWeight;
    for (double left = uniform * total - weight; left >= 0 && x < highest; left -= weight) {
      weight *= ratioToNext.applyAsDouble(x++);
    }
    return x;
  }
}
