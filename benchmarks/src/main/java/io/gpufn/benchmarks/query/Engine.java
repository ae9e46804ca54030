package io.gpufn.benchmarks.query;

import io.gpufn.GpuFnExtensions;
import io.gpufn.benchmarks.query.Workload.Query;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.MutableURLClassLoader;

/** The ways to answer a workload. Each has a session of its own in one Spark. */
@SuppressWarnings("ImmutableEnumChecker")
enum Engine {
  GPUFN("gpufn", Map.of()),
  /** On a GPU host, what {@code auto} must not lose to. */
  CPU("gpufn on the JVM", Map.of("spark.gpufn.backend", "cpu")),
  GPU("gpufn on CUDA", Map.of("spark.gpufn.backend", "gpu")),
  CUDF("gpufn on cuDF", Map.of("spark.rapids.sql.enabled", "true")),
  SPARK("Spark", Map.of()),
  COMET("Comet", Map.of("spark.comet.enabled", "true")),
  RAPIDS("RAPIDS", Map.of("spark.rapids.sql.enabled", "true")),
  /** No peer: the time that any answer through Spark's reader and sink would take. */
  FLOOR("Floor", Map.of());

  private final String title;
  private final Map<String, String> settings;

  Engine(String title, Map<String, String> settings) {
    this.title = title;
    this.settings = settings;
  }

  String title() {
    return title;
  }

  private boolean isOurs() {
    return compareTo(SPARK) < 0;
  }

  /** Starts Spark with the plugins that these engines need. */
  static SparkSession start(List<Engine> engines) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master(System.getProperty("spark.master", "local[*]"))
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .config("spark.sql.shuffle.partitions", 8)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.comet.enabled", false)
            .config("spark.rapids.sql.enabled", false)
            .config("spark.driver.maxResultSize", 0);
    if (engines.contains(COMET)) {
      builder
          .config("spark.plugins", "org.apache.spark.CometPlugin")
          .config(
              "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
          .config("spark.memory.offHeap.enabled", true)
          .config("spark.memory.offHeap.size", "6g");
    } else if (engines.contains(RAPIDS) || engines.contains(CUDF)) {
      // The plugin adds its own folders to the loader that spark-submit would give it.
      Thread.currentThread()
          .setContextClassLoader(
              new MutableURLClassLoader(new URL[0], Engine.class.getClassLoader()));
      builder
          .config("spark.plugins", "com.nvidia.spark.SQLPlugin")
          .config("spark.rapids.sql.explain", "NONE");
    }
    return builder.getOrCreate();
  }

  SparkSession session(SparkSession root) {
    SparkSession session = root.newSession();
    session.conf().set("spark.gpufn.rewrites.enabled", isOurs());
    settings.forEach(session.conf()::set);
    return session;
  }

  Optional<Query> query(Workload workload) {
    return this == FLOOR
        ? workload.floor()
        : Optional.of(isOurs() ? workload.ours() : workload.builtIn());
  }
}
