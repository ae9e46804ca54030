package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.column.Column;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times {@link JvmCases} in JMH, on one thread. Arguments: the names of the cases, if not all. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(value = 1, jvmArgs = "-Xmx3g")
@SuppressWarnings("NullAway.Init")
public class JvmBenchmark {
  @Param({
    "membership-small",
    "membership-large",
    "lookup",
    "scan",
    "one-cold",
    "permutation",
    "top-10",
    "top-1000"
  })
  public String name;

  @Param({"true", "false"})
  public boolean ours;

  private Supplier<Column> work;

  @Setup
  public void checkAnswers() {
    JvmCases.Case both = JvmCases.named(name);
    if (Inputs.sum(both.ours().get()) != Inputs.sum(both.peer().get())) {
      throw new IllegalStateException("The answers differ on " + name);
    }
    work = ours ? both.ours() : both.peer();
  }

  @Benchmark
  public Column run() {
    return work.get();
  }

  public static void main(String[] names) throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder().verbosity(VerboseMode.SILENT).shouldFailOnError(true);
    if (names.length > 0) {
      options.param("name", names);
    }
    Map<String, double[]> times = new LinkedHashMap<>();
    for (RunResult result : new Runner(options.build()).run()) {
      int side = Boolean.parseBoolean(result.getParams().getParam("ours")) ? 0 : 1;
      times.computeIfAbsent(result.getParams().getParam("name"), _ -> new double[2])[side] =
          result.getPrimaryResult().getScore();
    }
    System.out.println("| Kernel | gpufn | Peer | Ratio |\n|---|---|---|---|");
    times.forEach((name, ms) ->
        System.out.printf(
            Locale.ROOT,
            "| `%s` | %.1f ms | %.1f ms | %.1fx |%n",
            name,
            ms[0],
            ms[1],
            ms[1] / ms[0]));
  }
}
