package io.gpufn.cluster;

import io.gpufn.testing.Golden;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs the golden files. */
public final class GoldenJob {
  private GoldenJob() {}

  public static void main(String[] args) throws IOException {
    try (SparkSession spark =
        SparkSession.builder().config("spark.sql.ansi.enabled", true).getOrCreate()) {

      for (String name : List.of("lut", "onehot", "scan", "shuffle", "topk")) {
        Golden.run(spark, name, true);
      }
    }
  }
}
