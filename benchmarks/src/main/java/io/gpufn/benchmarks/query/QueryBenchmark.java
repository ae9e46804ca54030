package io.gpufn.benchmarks.query;

import io.gpufn.benchmarks.runner.Job;
import io.gpufn.benchmarks.runner.Runner;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Times whole queries. The engines take turns, so that a noisy moment hits all alike, and their
 * answers are compared first. The ratio is that of the first engine to the fastest other.
 *
 * <p>Arguments: {@code queries} or {@code sweep}, a regular expression for the workloads' names,
 * and a factor for all sizes. System properties: {@code engines}, {@code runs}, {@code input}.
 */
public final class QueryBenchmark {
  private static final int RUNS = Integer.getInteger("runs", 5);

  /** A peer that takes longer than this is timed once: more runs would not change the ratio. */
  private static final double SLOW_SECONDS = 6;

  /** Short queries run more often, to outlast the JIT, until their runs take this long. */
  private static final double ENOUGH_SECONDS = 0.5 * RUNS;

  private final Map<Engine, Runner> runners = new LinkedHashMap<>();

  /** By engine and job, so that workloads with the same built-in form time it once. */
  private final Map<List<Object>, Trial> earlier = new HashMap<>();

  private final SparkSession root;
  private final Tables tables;

  private QueryBenchmark(SparkSession root, List<Engine> engines, Tables tables)
      throws IOException {
    this.root = root;
    this.tables = tables;
    for (Engine engine : engines) {
      engine.runner(root).ifPresent(runner -> runners.put(engine, runner));
    }
  }

  public static void main(String[] args) throws IOException {
    List<Workload> workloads = args[0].equals("sweep") ? Sweep.all() : Workloads.all();
    Pattern names = Pattern.compile(args.length > 1 ? args[1] : "");
    double scale = args.length > 2 ? Double.parseDouble(args[2]) : 1;
    List<Engine> engines =
        Stream.of(property("engines", "gpufn,spark,comet,floor").split(","))
            .map(Engine::valueOf)
            .toList();
    Tables tables =
        new Tables(
            Path.of(System.getProperty("data", "benchmarks/target/data")),
            scale,
            Job.Input.valueOf(property("input", "parquet")));
    try (SparkSession root = Engine.start(engines)) {
      QueryBenchmark benchmark = new QueryBenchmark(root, engines, tables);
      System.out.println(
          benchmark.runners.keySet().stream()
              .map(Engine::title)
              .collect(Collectors.joining(" | ", "| Workload | ", " | Ratio | Target |")));
      System.out.println("|---".repeat(benchmark.runners.size() + 3) + "|");
      Map<String, Exception> failures = new LinkedHashMap<>();
      for (Workload workload : workloads) {
        try {
          if (names.matcher(workload.name()).find()) {
            benchmark.run(workload);
          }
        } catch (Exception e) {
          failures.put(workload.name(), e);
        }
      }
      if (!failures.isEmpty()) {
        throw new IllegalStateException("These workloads failed: " + failures);
      }
    }
  }

  private static String property(String name, String otherwise) {
    return System.getProperty(name, otherwise).toUpperCase(Locale.ROOT);
  }

  /** One engine's query, and its times so far. */
  private record Trial(Runner runner, Job job, List<Object> digest, List<Double> seconds) {
    boolean needsRun() {
      return seconds.isEmpty()
          || (seconds.get(0) < SLOW_SECONDS && (seconds.size() < RUNS || total() < ENOUGH_SECONDS));
    }

    void run() {
      seconds.add(runner.time(job));
    }

    double total() {
      return seconds.stream().mapToDouble(Double::doubleValue).sum();
    }

    double median() {
      return seconds.stream().sorted().toList().get(seconds.size() / 2);
    }
  }

  private void run(Workload workload) {
    Map<Engine, Trial> trials = new LinkedHashMap<>();
    Set<List<Object>> digests = new HashSet<>();
    runners.forEach((engine, runner) ->
        engine
            .query(workload)
            .ifPresent(query -> {
              boolean isFloor = engine == Engine.FLOOR;
              Job job = tables.job(root, query, isFloor ? "count(*)" : workload.digest());
              Trial trial =
                  earlier.computeIfAbsent(
                      List.of(engine, job),
                      _ -> new Trial(runner, job, runner.answer(job), new ArrayList<>()));
              if (!isFloor) {
                digests.add(trial.digest);
              }
              trials.put(engine, trial);
            }));
    if (digests.size() > 1) {
      throw new IllegalStateException(
          "The engines disagree on " + workload.name() + ": " + digests);
    }
    while (trials.values().stream().anyMatch(Trial::needsRun)) {
      trials.values().stream().filter(Trial::needsRun).forEach(Trial::run);
    }
    report(workload, trials);
  }

  private void report(Workload workload, Map<Engine, Trial> trials) {
    double[] rivals =
        trials.entrySet().stream()
            .filter(entry -> entry.getKey() != Engine.FLOOR)
            .mapToDouble(entry -> entry.getValue().median())
            .toArray();
    double ratio = DoubleStream.of(rivals).skip(1).min().orElse(Double.NaN) / rivals[0];
    String times =
        runners.keySet().stream()
            .map(trials::get)
            .map(trial -> trial == null ? "" : String.format(Locale.ROOT, "%.2f s", trial.median()))
            .collect(Collectors.joining(" | "));
    System.out.printf(
        Locale.ROOT,
        "| `%s` | %s | %.1fx | %sx |%n",
        workload.name(),
        times,
        ratio,
        BigDecimal.valueOf(workload.target()).stripTrailingZeros().toPlainString());
  }
}
