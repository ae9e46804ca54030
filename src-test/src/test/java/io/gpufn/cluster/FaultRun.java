package io.gpufn.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs queries while executors are killed and jobs cancelled; the simulator adds launch failures
 * and a small device. Each query must give the right answer or fail for the fault that it met.
 *
 * <p>Arguments: the number of queries, and a seed.
 */
public final class FaultRun {
  private final SparkSession spark;
  private final Random random;
  private final Questions questions;
  private final Map<String, Long> counts = new TreeMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  private FaultRun(SparkSession spark, long seed) {
    this.spark = spark;
    random = new Random(seed);
    questions = new Questions(spark, random);
  }

  public static void main(String[] args) throws Exception {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      FaultRun run = new FaultRun(spark, Long.parseLong(args[1]));
      try {
        for (int query = 0; query < Integer.parseInt(args[0]); query++) {
          run.ask(query);
        }
      } finally {
        run.timer.shutdown();
      }
      System.out.println(run.counts);
      assertThat(Memory.atRest(spark).deviceBytes()).as("device and pinned bytes left").isZero();
    }
  }

  private void ask(int number) throws Exception {
    String backend = random.nextInt(3) == 0 ? "auto" : "gpu";
    Questions.Question question =
        backend.equals("auto") && random.nextBoolean()
            ? questions.gainingOnGpu()
            : questions.pick(random);
    boolean cancels = number % 5 == 2;
    SparkContext context = spark.sparkContext();
    String group = "query " + number;
    context.setJobGroup(group, question.sql(), random.nextBoolean());
    Runnable fault = () -> {};
    if (cancels) {
      fault = () -> context.cancelJobGroup(group);
    } else if (number % 10 == 9) {
      int which = random.nextInt(2);
      fault = () -> killExecutor(which);
    }
    Future<?> injected = timer.schedule(fault, random.nextInt(600), TimeUnit.MILLISECONDS);
    Dataset<Row> query = questions.digest(question.sql(), backend);
    try {
      assertThat(TestSpark.lines(query)).as(question.sql()).isEqualTo(question.answer());
      count("right", 1);
      List.of("gpuRows", "gpuSplits", "gpuFallbacks")
          .forEach(name -> count(name, TestSpark.metric(query, name)));
    } catch (Exception e) {
      String messages = TestSpark.messages(e);
      if (cancels && messages.contains("cancelled")) {
        count("cancelled", 1);
      } else if (backend.equals("gpu") && messages.contains("GPUFN_NO_GPU")) {
        count("refusedBrokenGpu", 1);
      } else {
        throw e;
      }
    }
    injected.get();
    context.clearJobGroup();
  }

  /** The worker runs inside this process, so its executors are our children. It replaces them. */
  private void killExecutor(int which) {
    ProcessHandle.current()
        .children()
        .skip(which)
        .findFirst()
        .ifPresent(executor -> {
          executor.destroyForcibly();
          count("executorsKilled", 1);
        });
  }

  private synchronized void count(String name, long more) {
    counts.merge(name, more, Long::sum);
  }
}
