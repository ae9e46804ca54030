package io.gpufn.benchmarks.query;

import io.gpufn.GpuFnExtensions;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Times the planning of queries that do not use gpufn, in sessions with and without it. */
public final class PlanningBenchmark {
  private static final int ROUNDS = 400;
  private static final Map<String, String> QUERIES =
      new TreeMap<>(
          Map.of(
              "filter", "SELECT id + 1 FROM t WHERE k > 3",
              "joins",
                  "SELECT a.k, sum(c.id), rank() OVER (ORDER BY a.k) FROM t a JOIN t b USING (id) JOIN t c ON b.k = c.k GROUP BY a.k",
              "300 columns",
                  IntStream.range(0, 300)
                      .mapToObj(i -> "k * " + i)
                      .collect(Collectors.joining(", ", "SELECT ", " FROM t"))));

  private PlanningBenchmark() {}

  public static void main(String[] args) {
    SparkSession ours =
        SparkSession.builder()
            .master("local[1]")
            .withExtensions(new GpuFnExtensions())
            .getOrCreate();
    List<SparkSession> sessions =
        List.of(ours, new org.apache.spark.sql.classic.SparkSession(ours.sparkContext()));
    for (SparkSession spark : sessions) {
      // Adaptive execution would put off the physical rules until the query runs.
      spark.conf().set("spark.sql.adaptive.enabled", false);
      spark.range(9).selectExpr("id", "id % 3 AS k").createOrReplaceTempView("t");
    }
    System.out.println("| Query | With gpufn | Without |\n|---|---|---|");
    QUERIES.forEach((name, sql) -> {
      long[][] nanos = new long[2][ROUNDS];
      for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        // Each session goes first in every other round.
        int which = (turn + turn / 2) % 2;
        long start = System.nanoTime();
        sessions.get(which).sql(sql).queryExecution().executedPlan();
        nanos[which][turn / 2] = System.nanoTime() - start;
      }
      Stream.of(nanos).forEach(Arrays::sort);
      System.out.printf(
          Locale.ROOT,
          "| %s | %.2f ms | %.2f ms |%n",
          name,
          nanos[0][ROUNDS / 2] / 1e6,
          nanos[1][ROUNDS / 2] / 1e6);
    });
    ours.stop();
  }
}
