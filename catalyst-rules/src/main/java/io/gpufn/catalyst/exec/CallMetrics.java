package io.gpufn.catalyst.exec;

import io.gpufn.catalyst.tree.Scala;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/** The figures that our operators show in the SQL tab. */
public final class CallMetrics implements Serializable {
  static final String JVM_ROWS = "jvmRows";
  public static final String GPU_ROWS = "gpuRows";
  static final String JOIN_ROWS = "joinRows";
  static final String GPU_TIME = "gpuTime";
  static final String SPLITS = "gpuSplits";
  public static final String FALLBACKS = "gpuFallbacks";

  private static final long serialVersionUID = 1;

  private final HashMap<String, SQLMetric> metrics = new HashMap<>();

  static CallMetrics forRows(SparkContext context) {
    CallMetrics counts = new CallMetrics();
    counts.metrics.put(JVM_ROWS, SQLMetrics.createMetric(context, "rows on the JVM"));
    counts.metrics.put(JOIN_ROWS, SQLMetrics.createMetric(context, "rows looked up by a join"));
    return counts;
  }

  /** Those of any operator that may use a GPU. */
  public static Map<String, SQLMetric> ofGpuUse(SparkContext context) {
    return Map.of(
        GPU_ROWS,
        SQLMetrics.createMetric(context, "rows on the GPU"),
        FALLBACKS,
        SQLMetrics.createMetric(context, "batches moved from the GPU to the JVM"));
  }

  static CallMetrics forGpu(SparkContext context) {
    CallMetrics counts = forRows(context);
    counts.metrics.putAll(ofGpuUse(context));
    counts.metrics.put(SPLITS, SQLMetrics.createMetric(context, "batches split to fit the GPU"));
    counts.metrics.put(
        GPU_TIME, SQLMetrics.createNanoTimingMetric(context, "GPU time, with copies", -1));
    return counts;
  }

  SQLMetric get(String name) {
    return Objects.requireNonNull(metrics.get(name), name);
  }

  scala.collection.immutable.Map<String, SQLMetric> all() {
    return Scala.map(metrics);
  }
}
