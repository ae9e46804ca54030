package io.gpufn;

import io.gpufn.kernels.onehot.Unknown;
import java.util.Map;
import org.apache.spark.sql.Column;

/** The options of {@link GpuFn#oneHot}. */
public final class OneHotOptions extends Options<OneHotOptions> {
  /** The form of the result. */
  public enum Format {
    /** A dense {@code ARRAY<FLOAT>}; the default. */
    ARRAY,
    /** A sparse Spark ML vector. */
    VECTOR,
    /** The class as an INT; NULL for all zeros. */
    INDEX
  }

  public OneHotOptions() {
    this(Map.of());
  }

  private OneHotOptions(Map<String, Column> values) {
    super(values);
  }

  @Override
  OneHotOptions with(Map<String, Column> values) {
    return new OneHotOptions(values);
  }

  /** What becomes of a value outside the classes; by default an error. */
  public OneHotOptions unknown(Unknown unknown) {
    return set("unknown", unknown);
  }

  public OneHotOptions format(Format format) {
    return set("format", format);
  }
}
