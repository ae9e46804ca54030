package io.gpufn;

import java.util.Map;
import org.apache.spark.sql.Column;

/** The options of {@link GpuFn#approxTopK}. */
public final class TopKOptions extends Options<TopKOptions> {
  public TopKOptions() {
    this(Map.of());
  }

  private TopKOptions(Map<String, Column> values) {
    super(values);
  }

  @Override
  TopKOptions with(Map<String, Column> values) {
    return new TopKOptions(values);
  }

  /** The least mean share of the true top k, in (0, 1]; by default 0.95. */
  public TopKOptions recallTarget(double recallTarget) {
    return set("recall_target", recallTarget);
  }

  /** What the aggregate returns beside each score. */
  public TopKOptions payload(Column payload) {
    return set("payload", payload);
  }

  /** Selects the smallest scores. */
  public TopKOptions smallest() {
    return set("largest", false);
  }

  /** Returns each bin's winner, unsorted, for a later exact step. */
  public TopKOptions binWinners() {
    return set("aggregate_to_topk", false);
  }
}
