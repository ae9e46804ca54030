package io.gpufn.examples;

import static org.apache.spark.sql.types.DataTypes.DoubleType;
import static org.apache.spark.sql.types.DataTypes.LongType;

import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.udf.ApproxTopKUdf;
import io.gpufn.udf.InStaticLutUdf;
import io.gpufn.udf.PrefixScanUdf;
import io.gpufn.udf.ShuffleSampleUdf;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/**
 * Uses gpufn as plain UDFs, with no session extension. Under the RAPIDS Accelerator they run on the
 * GPU; elsewhere, on the JVM.
 */
public final class RegisterUdfs {
  private RegisterUdfs() {}

  /** Constants go to the constructors, so each UDF is one function with its options fixed. */
  public static void register(SparkSession spark) {
    new InStaticLutUdf(LongType, List.of(2L, 3L, 5L)).register(spark, "is_allowed");
    new PrefixScanUdf(DoubleType, ScanOp.SUM).register(spark, "running_sum");
    new ApproxTopKUdf(DoubleType, 2).register(spark, "best_two");
    new ShuffleSampleUdf(LongType, 3).register(spark, "draw_three");
  }

  public static void main(String[] args) {
    SparkSession spark = SparkSession.builder().appName("gpufn UDFs").getOrCreate();
    register(spark);
    spark
        .range(8)
        .selectExpr("id", "array(id / 2, 1d, id * 1.5d) AS xs")
        .where("is_allowed(id)")
        .selectExpr("id", "running_sum(xs)", "best_two(xs)", "draw_three(100L, id)")
        .show(false);
    spark.stop();
  }
}
