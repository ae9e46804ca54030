package io.gpufn.kernels.scan;

import io.gpufn.kernels.column.Kind;

/**
 * The arithmetic of one scan. Values are 64 bits that only the step interprets: a long, a double's
 * bits, or a handle to an object.
 */
public interface Step {
  /** The value after {@code y} when the element is {@code x}. */
  long next(long y, long x);

  /** {@code y} times a weight. */
  default long scale(long y, long weight) {
    throw new UnsupportedOperationException();
  }

  /** Whether {@code a} is below {@code b}. False if either is NaN. */
  default boolean isBelow(long a, long b) {
    throw new UnsupportedOperationException();
  }

  /** A value as an error message shows it. */
  default Object show(long value) {
    return value;
  }

  /** A sum or product of longs. An overflow wraps, or throws {@link ArithmeticException}. */
  record OfLongs(boolean multiplies, boolean refuseOverflow) implements Step {
    @Override
    public long next(long y, long x) {
      return multiplies ? scale(y, x) : refuseOverflow ? Math.addExact(y, x) : y + x;
    }

    @Override
    public long scale(long y, long weight) {
      return refuseOverflow ? Math.multiplyExact(y, weight) : y * weight;
    }

    @Override
    public boolean isBelow(long a, long b) {
      return a < b;
    }
  }

  /** A sum or product of doubles. */
  record OfDoubles(boolean multiplies) implements Step {
    @Override
    public long next(long y, long x) {
      return multiplies ? scale(y, x) : Double.doubleToRawLongBits(number(y) + number(x));
    }

    @Override
    public long scale(long y, long weight) {
      return Double.doubleToRawLongBits(number(y) * number(weight));
    }

    @Override
    public boolean isBelow(long a, long b) {
      return number(a) < number(b);
    }

    @Override
    public Object show(long value) {
      return number(value);
    }

    private static double number(long bits) {
      return Double.longBitsToDouble(bits);
    }
  }

  /** min, max or fill of fixed-width values. Of equal values, min and max keep the earlier. */
  record Pick(ScanOp op, Kind kind) implements Step {
    @Override
    public long next(long y, long x) {
      return switch (op) {
        case MIN -> kind.orderKey(x) < kind.orderKey(y) ? x : y;
        case MAX -> kind.orderKey(x) > kind.orderKey(y) ? x : y;
        default -> x;
      };
    }
  }
}
