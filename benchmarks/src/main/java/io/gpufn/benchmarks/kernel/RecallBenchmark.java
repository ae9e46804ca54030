package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.topk.TopK;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Prints the recall and the time of the JVM kernel of {@code approx_topk} at several targets. */
public final class RecallBenchmark {
  private static final int SCORES = 1 << 22;
  private static final int TRIALS = 9;

  private RecallBenchmark() {}

  public static void main(String[] args) {
    System.out.println(
        "| k | Target | Mean recall | Random input | Rising input |\n|---|---|---|---|---|");
    SplittableRandom random = new SplittableRandom(1);
    List<Column> rows = Stream.generate(() -> row(_ -> random.nextDouble())).limit(TRIALS).toList();
    List<Column> rising = Collections.nCopies(TRIALS, row(i -> i));
    for (int k : new int[] {1000, 10_000}) {
      TopK exact = new TopK(k, 1, true, true);
      for (float target : new float[] {1, 0.95f, 0.8f}) {
        TopK topK = new TopK(k, target, true, true);
        double recall =
            rows.stream()
                .mapToDouble(row -> shared(indices(topK, row), indices(exact, row)) / k)
                .average()
                .orElseThrow();
        System.out.printf(
            Locale.ROOT,
            "| %,d | %s | %.3f | %.1f ms | %.1f ms |%n",
            k,
            target,
            recall,
            milliseconds(topK, rows),
            milliseconds(topK, rising));
      }
    }
  }

  private static Column row(IntToDoubleFunction score) {
    float[] scores = new float[SCORES];
    for (int i = 0; i < SCORES; i++) {
      scores[i] = (float) score.applyAsDouble(i);
    }
    return Column.list(
        1, new int[] {0, SCORES}, null, Column.flat(Kind.FLOAT, SCORES, scores, null));
  }

  private static long[] indices(TopK topK, Column row) {
    return topK.run(row).elements().child(1).bits();
  }

  private static double shared(long[] some, long[] others) {
    return some.length
        + others.length
        - (double) LongStream.concat(LongStream.of(some), LongStream.of(others)).distinct().count();
  }

  /** The median. */
  private static double milliseconds(TopK topK, List<Column> rows) {
    double[] times = new double[rows.size()];
    for (int i = 0; i < times.length; i++) {
      long start = System.nanoTime();
      topK.run(rows.get(i));
      times[i] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(times);
    return times[times.length / 2];
  }
}
