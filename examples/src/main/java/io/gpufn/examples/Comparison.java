package io.gpufn.examples;

import java.util.Locale;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * One question, asked through gpufn and through built-in SQL.
 *
 * @param digest aggregates over either query's result that must come out the same
 */
record Comparison(String title, String ours, String builtIn, String digest) {
  Comparison(String title, String ours, String builtIn) {
    this(title, ours, builtIn, "count(*), bit_xor(xxhash64(*))");
  }

  /** Prints a few rows and both times. Throws if the answers differ. */
  void run(SparkSession spark, boolean timed) {
    System.out.println("\n== " + title + "\n" + ours);
    spark.sql(ours).show(3, 70);
    SparkSession plain = ((org.apache.spark.sql.classic.SparkSession) spark).cloneSession();
    plain.conf().set("spark.gpufn.rewrites.enabled", false);
    Row answer = digest(spark, ours);
    Row expected = digest(plain, builtIn);
    if (!answer.equals(expected)) {
      throw new IllegalStateException(
          title + ": gpufn gave " + answer + ", built-in SQL " + expected);
    }
    System.out.println("Agrees with built-in SQL.");
    if (timed) {
      double fast = seconds(spark, ours);
      double slow = seconds(plain, builtIn);
      System.out.printf(
          Locale.ROOT, "gpufn %.2f s, built-in %.2f s: %.1fx%n", fast, slow, slow / fast);
    }
  }

  private Row digest(SparkSession spark, String sql) {
    return spark.sql("SELECT " + digest + " FROM (" + sql + ")").head();
  }

  private static double seconds(SparkSession spark, String sql) {
    long start = System.nanoTime();
    spark.sql(sql).write().format("noop").mode("append").save();
    return (System.nanoTime() - start) / 1e9;
  }
}
