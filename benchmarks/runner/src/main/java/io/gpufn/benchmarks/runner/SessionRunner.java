package io.gpufn.benchmarks.runner;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Runs queries in a session of this process, into the {@code noop} sink. */
public final class SessionRunner implements Runner {
  /** A query that takes longer than this leaves garbage that the next should not pay for. */
  private static final double MESSY_SECONDS = 0.3;

  private final SparkSession spark;

  public SessionRunner(SparkSession spark) {
    this.spark = spark;
  }

  /** The settings that all engines share. */
  public static SparkSession.Builder builder() {
    return SparkSession.builder()
        .master(System.getProperty("spark.master", "local[*]"))
        .config("spark.sql.shuffle.partitions", 8)
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.driver.maxResultSize", 0);
  }

  @Override
  public List<Object> answer(Job job) {
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", job.input() != Job.Input.ROWS);
    job.tables()
        .forEach((name, path) -> {
          Dataset<Row> rows = spark.read().parquet(path);
          (job.input() == Job.Input.CACHED ? rows.cache() : rows).createOrReplaceTempView(name);
        });
    query(job).createOrReplaceTempView("answer");
    Row digest = spark.sql("SELECT " + job.digest() + " FROM answer").head();
    System.gc();
    return IntStream.range(0, digest.size()).mapToObj(digest::get).toList();
  }

  @Override
  public double time(Job job) {
    long start = System.nanoTime();
    query(job).write().format("noop").mode("append").save();
    double seconds = (System.nanoTime() - start) / 1e9;
    if (seconds > MESSY_SECONDS) {
      System.gc();
    }
    return seconds;
  }

  private Dataset<Row> query(Job job) {
    job.before().run(spark);
    return spark.sql(job.sql());
  }
}
