package io.gpufn.benchmarks;

import io.gpufn.GpuFnExtensions;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Times whole queries through gpufn, stock Spark and, if it is on the class path, Comet, in one
 * JVM. The engines take turns, so that a noisy moment hits all alike. Answers are checked first.
 *
 * <p>Arguments: a regular expression for the workloads' names, then a factor for all sizes.
 */
public final class QueryBenchmark {
  private static final int RUNS = Integer.getInteger("runs", 5);

  /** A peer that takes longer than this is timed once: more runs would not change the ratio. */
  private static final double SLOW_SECONDS = 6;

  private static final String COMET = "org.apache.spark.CometPlugin";

  private final Map<String, SparkSession> engines = new LinkedHashMap<>();
  private final Tables tables;

  private QueryBenchmark(SparkSession root, Tables tables) {
    this.tables = tables;
    for (String name : System.getProperty("engines", "gpufn,Spark,Comet").split(",", -1)) {
      if (!name.equals("Comet") || hasComet()) {
        SparkSession session = root.newSession();
        session.conf().set("spark.comet.enabled", name.equals("Comet"));
        session.conf().set("spark.gpufn.rewrites.enabled", name.equals("gpufn"));
        engines.put(name, session);
      }
    }
  }

  public static void main(String[] args) {
    Pattern names = Pattern.compile(args.length > 0 ? args[0] : "");
    double scale = args.length > 1 ? Double.parseDouble(args[1]) : 1;
    SparkSession root = start();
    QueryBenchmark benchmark =
        new QueryBenchmark(
            root, new Tables(Path.of(System.getProperty("data", "benchmarks/target/data")), scale));
    System.out.println(
        "| Workload | " + String.join(" | ", benchmark.engines.keySet()) + " | Ratio | Target |");
    System.out.println("|---".repeat(benchmark.engines.size() + 3) + "|");
    Workloads.all().stream()
        .filter(workload -> names.matcher(workload.name()).find())
        .forEach(benchmark::run);
    root.stop();
  }

  private static boolean hasComet() {
    return QueryBenchmark.class.getResource("/" + COMET.replace('.', '/') + ".class") != null;
  }

  private static SparkSession start() {
    SparkSession.Builder builder =
        SparkSession.builder()
            .master(System.getProperty("spark.master", "local[*]"))
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .config("spark.sql.shuffle.partitions", 8)
            .config("spark.driver.maxResultSize", 0);
    if (hasComet()) {
      builder
          .config("spark.plugins", COMET)
          .config("spark.comet.enabled", false)
          .config(
              "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
          .config("spark.memory.offHeap.enabled", true)
          .config("spark.memory.offHeap.size", "6g");
    }
    return builder.getOrCreate();
  }

  private void run(Workload workload) {
    Map<String, Supplier<Dataset<Row>>> queries = new HashMap<>();
    Map<String, List<Double>> seconds = new LinkedHashMap<>();
    Set<Row> digests = new HashSet<>();
    engines.forEach(
        (name, spark) -> {
          String ours = tables.prepare(spark, workload.ours());
          String builtIn = tables.prepare(spark, workload.builtIn());
          Supplier<Dataset<Row>> query =
              () -> {
                if (name.equals("gpufn")) {
                  return spark.sql(ours);
                }
                workload.beforeBuiltIn().accept(spark);
                return spark.sql(builtIn);
              };
          queries.put(name, query);
          seconds.put(name, new ArrayList<>());
          // This is also the warm-up.
          query.get().createOrReplaceTempView("answer");
          digests.add(spark.sql("SELECT " + workload.digest() + " FROM answer").head());
        });
    if (digests.size() > 1) {
      throw new IllegalStateException(
          "The engines disagree on " + workload.name() + ": " + digests);
    }
    for (int run = 0; run < RUNS; run++) {
      engines.forEach(
          (name, spark) -> {
            List<Double> times = Objects.requireNonNull(seconds.get(name));
            if (times.isEmpty() || times.get(0) < SLOW_SECONDS) {
              times.add(time(Objects.requireNonNull(queries.get(name))));
            }
          });
    }
    report(workload, seconds.values().stream().map(QueryBenchmark::median).toList());
  }

  private static double time(Supplier<Dataset<Row>> query) {
    // One engine's garbage is not the next one's cost.
    System.gc();
    long start = System.nanoTime();
    query.get().write().format("noop").mode("append").save();
    return (System.nanoTime() - start) / 1e9;
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private static void report(Workload workload, List<Double> medians) {
    double ratio =
        medians.stream().skip(1).min(Double::compare).orElse(Double.NaN) / medians.get(0);
    String times =
        medians.stream()
            .map(time -> String.format(Locale.ROOT, "%.2f s", time))
            .collect(Collectors.joining(" | "));
    System.out.printf(
        Locale.ROOT,
        "| %s | %s | %.1fx | %sx |%n",
        workload.name(),
        times,
        ratio,
        BigDecimal.valueOf(workload.target()).stripTrailingZeros().toPlainString());
  }
}
