package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.sql.SparkSession;

/**
 * Runs queries from eight threads, checks each answer, and checks that memory stays flat.
 *
 * <p>Arguments: the number of queries, and a seed.
 */
public final class Soak {
  private static final int THREADS = 8;
  private static final int ROUNDS = 4;

  /** Spark's own caches of classes and generated code are still filling after the first round. */
  private static final long HEAP_SLACK = 24 << 20;

  private Soak() {}

  public static void main(String[] args) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      Random random = new Random(Long.parseLong(args[1]));
      Questions questions = new Questions(spark, random);
      List<Memory> history = new ArrayList<>();
      for (int round = 0; round < ROUNDS; round++) {
        List<Future<?>> asked = new ArrayList<>();
        for (int query = 0; query < Integer.parseInt(args[0]) / ROUNDS; query++) {
          Questions.Question question = questions.all().get(query % questions.all().size());
          String backend = random.nextInt(4) == 0 ? "cpu" : "gpu";
          asked.add(
              threads.submit(() ->
                  assertThat(TestSpark.lines(questions.digest(question.sql(), backend)))
                      .as(question.sql())
                      .isEqualTo(question.answer())));
        }
        for (Future<?> answer : asked) {
          answer.get();
        }
        asked.clear();
        history.add(Memory.atRest(spark));
        System.out.println(history.get(round));
      }
      Memory first = history.get(0);
      assertThat(history)
          .allSatisfy(memory -> {
            assertThat(memory.deviceBytes()).isZero();
            assertThat(memory.driverHeap()).isLessThan(first.driverHeap() + HEAP_SLACK);
            assertThat(memory.executorHeap()).isLessThan(first.executorHeap() + HEAP_SLACK);
          });
    } finally {
      threads.shutdownNow();
    }
  }
}
