package io.gpufn.catalyst.scan;

import io.gpufn.calls.scan.ObjectStep;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.kernels.scan.Operand;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import io.gpufn.kernels.scan.Scanner;
import io.gpufn.kernels.scan.Step;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.Decimal;
import org.jspecify.annotations.Nullable;

/**
 * What one partition, all of one group, does to whatever value enters it.
 *
 * <p>The plain loop is run from a few telling starts. From no value it gives the partition's own
 * total; the product of the weights says how much of an entering value is left; and the loops from
 * far below and far above give the bounds that a clamped sum ends between.
 */
final class Summary implements Serializable {
  private static final long serialVersionUID = 1;

  /** Magnitudes within which regrouping cannot overflow, or lose more than rounding does. */
  private static final double HUGE = 1e300;

  private static final double TINY = 1e-300;
  private static final long FAR = 1L << 62;

  private final RunningValue value;
  private boolean empty = true;
  private boolean resets;
  private Running asGroupStart = Running.NONE;
  private Running own = Running.NONE;
  private Running unclamped = Running.NONE;
  private Running fromBelow;
  private Running fromAbove;
  private long weight;
  private double peak;
  private double trough = Double.POSITIVE_INFINITY;
  private double peakWeight = 1;
  private boolean weightVanished;
  private boolean amplifies;

  Summary(RunningValue value) {
    // An overflow of the partition's own total is none of the real loop's.
    PrefixScan scan = value.scan();
    PrefixScan wrapping =
        new PrefixScan(scan.op(), scan.floating(), scan.options(), false, false, false);
    this.value = new RunningValue(value.function(), wrapping, value.type(), false);
    fromBelow = far(-1);
    fromAbove = far(1);
    weight = scan.floating() ? Double.doubleToRawLongBits(1) : 1;
  }

  /** The scan to prepare chunks for. */
  RunningValue value() {
    return value;
  }

  private Running far(int sign) {
    if (!ScanCalls.isPrimitive(value.type())) {
      return new Running(Decimal.apply(BigDecimal.TEN.pow(60).multiply(BigDecimal.valueOf(sign))));
    }
    return new Running(
        value.scan().floating()
            ? Double.doubleToRawLongBits(sign * Double.POSITIVE_INFINITY)
            : sign * FAR);
  }

  void add(ChunkScan chunk) {
    PrefixScan scan = value.scan();
    Scanner.Inputs in = chunk.inputs();
    ChunkScan.Scanned scanned = chunk.scan(own);
    own = scanned.end();
    asGroupStart =
        scan.has(ScanOption.INITIAL)
            ? chunk.scan(empty ? chunk.initial() : asGroupStart).end()
            : own;
    empty = false;
    resets |=
        scan.has(ScanOption.RESET)
            && IntStream.range(0, chunk.rows())
                .anyMatch(row -> in.reset().has(row) && in.reset().get(row) != 0);
    if (scan.isClamped()) {
      fromBelow = chunk.scan(fromBelow).end();
      fromAbove = chunk.scan(fromAbove).end();
      Operand absent = Operand.ABSENT;
      unclamped =
          chunk
              .scan(
                  unclamped,
                  Scanner.Inputs.of(in.x(), absent, absent, absent, absent, absent),
                  false)
              .end();
      measureClamped(chunk);
    } else if (scan.floating()) {
      for (int row = scanned.nulls().nextClearBit(0); row < chunk.rows(); row++) {
        double magnitude = magnitude(scanned.bits()[row]);
        peak = Math.max(peak, magnitude);
        trough = Math.min(trough, magnitude);
      }
    }
    if (scan.has(ScanOption.WEIGHT)) {
      multiplyWeights(chunk);
    }
  }

  private double magnitude(long bits) {
    return Math.abs(value.scan().floating() ? Double.longBitsToDouble(bits) : (double) bits);
  }

  /** No value of a clamped loop is further from 0 than its start, its bounds and all its steps. */
  private void measureClamped(ChunkScan chunk) {
    Scanner.Inputs in = chunk.inputs();
    double widest = 0;
    for (int row = 0; row < chunk.rows() && ScanCalls.isPrimitive(value.type()); row++) {
      peak += in.x().has(row) ? magnitude(in.x().get(row)) : 0;
      widest = Math.max(widest, in.floor().has(row) ? magnitude(in.floor().get(row)) : 0);
      widest = Math.max(widest, in.cap().has(row) ? magnitude(in.cap().get(row)) : 0);
    }
    peak += widest;
  }

  private void multiplyWeights(ChunkScan chunk) {
    Scanner.Inputs in = chunk.inputs();
    for (int row = 0; row < chunk.rows(); row++) {
      if (in.x().has(row) && in.weight().has(row)) {
        weight = chunk.step().scale(weight, in.weight().get(row));
        if (value.scan().floating()) {
          peakWeight = Math.max(peakWeight, magnitude(weight));
          amplifies |= weightVanished && magnitude(in.weight().get(row)) > 1;
          if (magnitude(weight) < TINY && weight != 0) {
            weightVanished = in.weight().get(row) << 1 != 0;
            weight = 0;
          }
        }
      }
    }
  }

  /**
   * The state after the partition; empty if only the loop itself can tell.
   *
   * @param entering the state before it, or null if the group starts here
   */
  Optional<Running> after(@Nullable Running entering) {
    if (entering == null) {
      return Optional.of(asGroupStart);
    }
    Object before = entering.value();
    Object total = own.value();
    if (resets || before == null || total == null) {
      return Optional.of(resets || before == null ? own : entering);
    }
    PrefixScan scan = value.scan();
    Step step = ChunkScan.newStep(value);
    long y = ChunkScan.toBits(step, before);
    if (scan.floating() && Double.isNaN(magnitude(y))) {
      return Optional.of(entering);
    } else if (!(step instanceof ObjectStep) && isDoubtful(magnitude(y))) {
      return Optional.empty();
    } else if (scan.isClamped()) {
      y = step.next(y, bits(step, unclamped));
      long floor = bits(step, fromBelow);
      long cap = bits(step, fromAbove);
      y = step.isBelow(y, floor) ? floor : step.isBelow(cap, y) ? cap : y;
    } else {
      y = step.next(scan.has(ScanOption.WEIGHT) ? step.scale(y, weight) : y, bits(step, own));
    }
    return Optional.of(new Running(ChunkScan.fromBits(step, y)));
  }

  private static long bits(Step step, Running state) {
    return ChunkScan.toBits(step, Objects.requireNonNull(state.value()));
  }

  private boolean isDoubtful(double entering) {
    PrefixScan scan = value.scan();
    if (!scan.floating()) {
      // Wrapping sums and products regroup exactly, but a clamp after a wrap does not.
      return scan.isClamped() && entering + peak >= FAR / 2.0;
    } else if (scan.op() == ScanOp.PRODUCT) {
      return !(peak < HUGE
          && entering * peak < HUGE
          && (entering == 0 || (trough > TINY && entering * trough > TINY)));
    }
    boolean lostMatters =
        amplifies
            || (weightVanished
                && entering > 1
                && entering * TINY > trough * Math.ulp(1.0)
                && entering > peak);
    return lostMatters || !(entering * peakWeight + peak < HUGE);
  }
}
