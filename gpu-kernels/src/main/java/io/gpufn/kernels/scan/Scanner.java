package io.gpufn.kernels.scan;

import io.gpufn.kernels.InvalidInputException;
import java.util.BitSet;

/** The plain loop that defines every scan. It keeps its running value from one call to the next. */
public final class Scanner {
  private final Step step;
  private final boolean exclusive;
  private boolean exists;
  private long value;

  /** The values and the options of one stretch of elements. */
  public record Inputs(
      Operand x, Operand weight, Operand initial, Operand reset, Operand floor, Operand cap) {
    /** The values, then one operand per {@link ScanOption}. */
    public static Inputs of(Operand... all) {
      return new Inputs(all[0], all[1], all[2], all[3], all[4], all[5]);
    }
  }

  public Scanner(Step step, boolean exclusive) {
    this.step = step;
    this.exclusive = exclusive;
  }

  /** Whether there is a running value yet. */
  public boolean exists() {
    return exists;
  }

  public long value() {
    return value;
  }

  /** Goes on from a value found elsewhere. */
  public void resume(boolean exists, long value) {
    this.exists = exists;
    this.value = value;
  }

  /** Starts afresh at this element. */
  public void restart(Inputs in, int element) {
    resume(in.initial.has(element), in.initial.get(element));
  }

  /**
   * Scans {@code count} elements from {@code first} on, in steps of {@code direction}, 1 or -1.
   * Element i's result goes to {@code results[base + i]}, or sets that bit of {@code nulls}.
   */
  public void scan(
      Inputs in, int first, int count, int direction, long[] results, BitSet nulls, int base) {
    boolean has = exists;
    long y = value;
    for (int i = first, left = count; left > 0; i += direction, left--) {
      if (in.reset.has(i) && in.reset.get(i) != 0) {
        has = in.initial.has(i);
        y = in.initial.get(i);
      }
      boolean had = has;
      long before = y;
      if (in.x.has(i)) {
        long x = in.x.get(i);
        y = !has ? x : step.next(in.weight.has(i) ? step.scale(y, in.weight.get(i)) : y, x);
        y = clamp(y, in.floor, in.cap, i);
        has = true;
      }
      results[base + i] = exclusive ? before : y;
      if (!(exclusive ? had : has)) {
        nulls.set(base + i);
      }
    }
    resume(has, y);
  }

  private long clamp(long y, Operand floor, Operand cap, int i) {
    if (floor.has(i)) {
      if (cap.has(i) && step.isBelow(cap.get(i), floor.get(i))) {
        throw new InvalidInputException(
            "floor", "not be above `cap`, " + step.show(cap.get(i)), step.show(floor.get(i)));
      }
      if (step.isBelow(y, floor.get(i))) {
        return floor.get(i);
      }
    }
    return cap.has(i) && step.isBelow(cap.get(i), y) ? cap.get(i) : y;
  }
}
