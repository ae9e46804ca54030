package io.gpufn.benchmarks.runner;

import java.io.Serializable;
import java.util.Map;
import org.apache.spark.sql.SparkSession;

/**
 * A query with all that a session needs to run it.
 *
 * @param tables the Parquet folder behind each view
 * @param digest aggregates over the result that stand for it
 */
public record Job(
    String sql, Preparation before, Map<String, String> tables, Input input, String digest)
    implements Serializable {

  /** How the query gets its rows. */
  public enum Input {
    PARQUET,
    CACHED,
    ROWS
  }

  /** Work that a query needs first, and is timed with. */
  @FunctionalInterface
  public interface Preparation extends Serializable {
    Preparation NONE = spark -> {};

    void run(SparkSession spark);
  }
}
