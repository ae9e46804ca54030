package io.gpufn.testing;

import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;

/** All that a user can observe of one query, to compare a run under gpufn with Spark's own. */
public record Outcome(
    String error,
    String schema,
    List<String> rows,
    List<String> inputFiles,
    String observed,
    long cacheScans,
    long partitionsRead) {
  /** Runs a query. The order of its rows counts only if {@code isOrdered}. */
  public static Outcome of(Dataset<Row> query, boolean isOrdered) {
    try {
      List<String> rows = isOrdered ? TestSpark.lines(query) : TestSpark.sorted(query);
      List<SparkPlan> operators = TestSpark.operators(query);
      return new Outcome(
          "",
          query.schema().json(),
          rows,
          Stream.of(query.inputFiles()).sorted().toList(),
          query.queryExecution().observedMetrics().toString(),
          Math.min(1, operators.stream().filter(InMemoryTableScanExec.class::isInstance).count()),
          operators.stream()
              .filter(FileSourceScanExec.class::isInstance)
              .filter(scan -> scan.metrics().contains("numPartitions"))
              .mapToLong(scan -> scan.longMetric("numPartitions").value())
              .max()
              .orElse(0));
    } catch (Exception e) {
      return ofError(e);
    }
  }

  public static Outcome ofRows(List<String> rows) {
    return new Outcome("", "", rows, List.of(), "", 0, 0);
  }

  /** The innermost of Spark's conditions, with its parameters. */
  public static Outcome ofError(Exception failure) {
    String error = failure.toString();
    for (Throwable cause : ExceptionUtils.getThrowableList(failure)) {
      if (cause instanceof SparkThrowable spark && spark.getCondition() != null) {
        error = spark.getCondition() + new TreeMap<>(spark.getMessageParameters());
      }
    }
    return new Outcome(error, "", List.of(), List.of(), "", 0, 0);
  }

  /** The names of gpufn's operators in a query that has run. */
  public static Set<String> rewritesIn(Dataset<Row> query) {
    return TestSpark.operators(query).stream()
        .map(SparkPlan::nodeName)
        .filter(name -> name.startsWith("GpuFn"))
        .collect(Collectors.toSet());
  }
}
