package io.gpufn.cluster;

import io.gpufn.testing.TestSpark;
import java.io.IOException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Prints the rows and the plan of each statement among its arguments, or its error. */
public final class SqlJob {
  private SqlJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      for (String sql : args) {
        try {
          Dataset<Row> query = spark.sql(sql);
          System.out.println("rows " + TestSpark.lines(query));
          System.out.println("fallbacks " + TestSpark.metric(query, "gpuFallbacks"));
          System.out.println(TestSpark.plan(query));
        } catch (Exception e) {
          System.out.println("error " + e.getMessage());
        }
      }
    }
  }
}
