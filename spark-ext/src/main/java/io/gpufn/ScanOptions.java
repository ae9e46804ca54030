package io.gpufn;

import io.gpufn.kernels.scan.ScanOp;
import java.util.Map;
import org.apache.spark.sql.Column;

/** The options of {@link GpuFn#prefixScan}. Use {@code functions.lit} for constants. */
public final class ScanOptions extends Options<ScanOptions> {
  public ScanOptions() {
    this(Map.of());
  }

  private ScanOptions(Map<String, Column> values) {
    super(values);
  }

  @Override
  ScanOptions with(Map<String, Column> values) {
    return new ScanOptions(values);
  }

  /** What to accumulate; by default the sum. */
  public ScanOptions op(ScanOp op) {
    return set("op", op);
  }

  /** Makes the sum {@code y[i] = x[i] + weight[i] * y[i-1]}. */
  public ScanOptions weight(Column weight) {
    return set("weight", weight);
  }

  /** The value before the first element and before each reset. */
  public ScanOptions initial(Column initial) {
    return set("initial", initial);
  }

  /** Where true, the scan starts afresh. */
  public ScanOptions reset(Column reset) {
    return set("reset", reset);
  }

  /** The least that each step of an unweighted sum may reach. */
  public ScanOptions floor(Column floor) {
    return set("floor", floor);
  }

  /** The most that each step of an unweighted sum may reach. */
  public ScanOptions cap(Column cap) {
    return set("cap", cap);
  }

  /** Gives each element the value before it. */
  public ScanOptions exclusive() {
    return set("exclusive", true);
  }

  /** Scans from the end. */
  public ScanOptions reverse() {
    return set("reverse", true);
  }
}
