package io.gpufn;

import java.util.Map;
import org.apache.spark.sql.Column;

/** The options of {@link GpuFn#shuffleSample(Column, long, SampleOptions)}. */
public final class SampleOptions extends Options<SampleOptions> {
  public SampleOptions() {
    this(Map.of());
  }

  private SampleOptions(Map<String, Column> values) {
    super(values);
  }

  @Override
  SampleOptions with(Map<String, Column> values) {
    return new SampleOptions(values);
  }

  /** Without a key, rows still differ, as for {@code rand(seed)}. */
  public SampleOptions seed(long seed) {
    return set("seed", seed);
  }

  /** Each row's draw depends only on its own seed. */
  public SampleOptions seed(Column seed) {
    return set("seed", seed);
  }

  /** Each row's draw depends only on the key and the seed. */
  public SampleOptions key(Column key) {
    return set("key", key);
  }

  /** An array of values to leave out. */
  public SampleOptions exclude(Column exclude) {
    return set("exclude", exclude);
  }
}
