package io.gpufn.benchmarks.query;

import io.gpufn.GpuFnExtensions;
import io.gpufn.benchmarks.query.Workload.Query;
import io.gpufn.benchmarks.runner.CometRunner;
import io.gpufn.benchmarks.runner.Runner;
import io.gpufn.benchmarks.runner.SessionRunner;
import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.MutableURLClassLoader;

/** The ways to answer a workload. All but Comet have a session of their own in one Spark. */
@SuppressWarnings("ImmutableEnumChecker")
enum Engine {
  GPUFN("gpufn", Map.of()),
  /** On a GPU host, what {@code auto} must not lose to. */
  CPU("gpufn on the JVM", Map.of("spark.gpufn.backend", "cpu")),
  GPU("gpufn on CUDA", Map.of("spark.gpufn.backend", "gpu")),
  CUDF("gpufn on cuDF", Map.of("spark.rapids.sql.enabled", "true")),
  SPARK("Spark", Map.of()),
  COMET("Comet", Map.of()),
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
        SessionRunner.builder()
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .config("spark.rapids.sql.enabled", false);
    if (engines.contains(RAPIDS) || engines.contains(CUDF)) {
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

  /** Empty, with a word on why, for Comet where the JDK that it needs is missing. */
  Optional<Runner> runner(SparkSession root) throws IOException {
    if (this == COMET) {
      String java = System.getProperty("comet.java", "");
      if (java.isEmpty()) {
        IO.println("Comet is skipped: it needs JDK 17, which COMET_JAVA_HOME can name.\n");
        return Optional.empty();
      }
      return Optional.of(
          new CometRunner(
              List.of(
                  java,
                  "@config/spark-jvm.args",
                  "-Xmx6g",
                  "-Dlog4j2.configurationFile=config/log4j2.properties",
                  "-cp",
                  System.getProperty("comet.classpath"))));
    }
    SparkSession session = root.newSession();
    session.conf().set("spark.gpufn.rewrites.enabled", isOurs());
    settings.forEach(session.conf()::set);
    return Optional.of(new SessionRunner(session));
  }

  Optional<Query> query(Workload workload) {
    return this == FLOOR
        ? workload.floor()
        : Optional.of(isOurs() ? workload.ours() : workload.builtIn());
  }
}
