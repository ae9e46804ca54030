package io.gpufn.benchmarks.query;

import io.gpufn.GpuFnExtensions;
import java.util.Locale;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs one query that is large for its memory, checks its answer, and prints its time and spills.
 *
 * <p>Argument: {@code lookup}, 100 million keys, for a 10 GB heap; or {@code scan}, 200 million
 * rows in one group and eight partitions, for a 2 GB heap.
 */
public final class ScaleCheck {
  private ScaleCheck() {}

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .config("spark.sql.shuffle.partitions", 8)
            .config("spark.sql.adaptive.coalescePartitions.enabled", false)
            .getOrCreate();
    TaskSizes tasks = new TaskSizes();
    spark.sparkContext().addSparkListener(tasks);
    boolean lookup = args[0].equals("lookup");
    // Multiplying by a number prime to 200 million shuffles the order key; each total is then
    // known.
    Dataset<Row> query =
        spark.sql(
            lookup
                ? "SELECT count(*) = 50000000 FROM range(50000000, 150000000)"
                    + " WHERE in_static_lut(xxhash64(id), (SELECT xxhash64(id) FROM range(100000000)))"
                : "SELECT count_if(total = t * (t + 1) div 2) = 200000000 FROM (SELECT t, prefix_scan(t) OVER (ORDER BY t) AS total"
                    + " FROM (SELECT id * 77777779 % 200000000 AS t FROM range(200000000)))");
    long start = System.nanoTime();
    if (!query.collectAsList().get(0).getBoolean(0)) {
      throw new IllegalStateException("The answer is wrong");
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    boolean usedTable =
        query.queryExecution().executedPlan().toString().contains("GpuFnBuildTable");
    spark.stop();
    System.out.printf(
        Locale.ROOT,
        "Right answer in %.0f s%s; %d MB spilled; the largest task read %d MB of %d MB shuffled%n",
        seconds,
        usedTable ? " with a table" : "",
        tasks.spilled >> 20,
        tasks.largestRead >> 20,
        tasks.written >> 20);
  }

  private static final class TaskSizes extends SparkListener {
    private long spilled;
    private long written;
    private long largestRead;

    @Override
    public void onTaskEnd(SparkListenerTaskEnd task) {
      spilled += task.taskMetrics().diskBytesSpilled();
      written += task.taskMetrics().shuffleWriteMetrics().bytesWritten();
      largestRead = Math.max(largestRead, task.taskMetrics().shuffleReadMetrics().totalBytesRead());
    }
  }
}
