package io.gpufn;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.holdenkarau.spark.testing.JavaDataFrameSuiteBase;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import io.gpufn.testing.TestSpark;
import io.gpufn.udf.ApproxTopKSizeUdf;
import io.gpufn.udf.ApproxTopKUdf;
import io.gpufn.udf.InStaticLutUdf;
import io.gpufn.udf.KernelUdf;
import io.gpufn.udf.OneColdUdf;
import io.gpufn.udf.OneHotMatmulUdf;
import io.gpufn.udf.OneHotUdf;
import io.gpufn.udf.PrefixScanUdf;
import io.gpufn.udf.ShuffleIndexUdf;
import io.gpufn.udf.ShuffleSampleUdf;
import io.gpufn.udf.StaticLutGetUdf;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each Java method and UDF against the SQL that it stands for. */
class DataFrameApiTest extends JavaDataFrameSuiteBase {
  private final SparkSession spark = TestSpark.session();
  private final Dataset<Row> rows =
      spark
          .range(0, 20, 1, 1)
          .selectExpr(
              "id",
              "if(id = 3, NULL, array(id, 7 - id, NULL, id % 4)) AS a",
              "string(id % 3) AS s");

  @Override
  public SparkSession spark() {
    return spark;
  }

  private void assertSame(Column column, String sql) {
    assertDataFrameEquals(rows.select(expr(sql).as("x")), rows.select(column.as("x")));
  }

  @Test
  void methodsMatchTheirSql() {
    Column id = col("id");
    Dataset<Row> pairs = spark.range(5).selectExpr("id * 2", "string(id)");
    Dataset<Row> labels = spark.range(2).selectExpr("string(id)");
    assertSame(GpuFn.inStaticLut(id, lit(new int[] {1, 5})), "in_static_lut(id, array(1, 5))");
    assertSame(GpuFn.inStaticLut(id, spark.range(4)), "in_static_lut(id, array(0, 1, 2, 3))");
    assertSame(
        GpuFn.staticLutGet(id, pairs),
        "static_lut_get(id, (SELECT id * 2, string(id) FROM range(5)))");
    assertSame(GpuFn.oneHot(id, 20), "one_hot(id, 20)");
    assertSame(
        GpuFn.oneHot(
            col("s"),
            labels,
            new OneHotOptions().unknown(Unknown.EXTRA).format(OneHotOptions.Format.INDEX)),
        "one_hot(s, array('0', '1'), 'extra', 'index')");
    assertSame(GpuFn.oneCold(col("a")), "one_cold(a)");
    assertSame(GpuFn.prefixScan(col("a")), "prefix_scan(a)");
    assertSame(
        GpuFn.prefixScan(
            col("a"),
            new ScanOptions()
                .weight(lit(2))
                .initial(id)
                .reset(id.equalTo(5))
                .exclusive()
                .reverse()),
        "prefix_scan(a, weight => 2, initial => id, reset => id = 5, exclusive => true, reverse => true)");
    assertSame(
        GpuFn.prefixScan(col("a"), new ScanOptions().floor(lit(1)).cap(lit(8))),
        "prefix_scan(a, floor => 1, cap => 8)");
    assertSame(
        GpuFn.prefixScan(col("a"), new ScanOptions().op(ScanOp.MAX)), "prefix_scan(a, 'max')");
    assertSame(
        GpuFn.shuffleSample(
            lit(900), 3, new SampleOptions().seed(4).key(col("s")).exclude(col("a"))),
        "shuffle_sample(900, 3, 4, s, a)");
    assertSame(GpuFn.shuffleIndex(id, lit(20), lit(1)), "shuffle_index(id, 20, 1)");
    assertSame(
        GpuFn.approxTopK(col("a"), 2, new TopKOptions().smallest().recallTarget(1)),
        "approx_topk(a, 2, 1, false)");
    assertSame(
        GpuFn.approxTopKSize(id.multiply(9999), lit(5), lit(0.9)),
        "approx_topk_size(id * 9999, 5, 0.9)");
    assertDataFrameEquals(
        spark.sql("FROM shuffle_sample(1000, 9, 2) SELECT *"),
        GpuFn.shuffleSample(spark, 1000, 9, 2));
  }

  @Test
  void theComparisonNoticesADifference() {
    assertThatThrownBy(() -> assertSame(GpuFn.prefixScan(col("a")), "prefix_scan(a, cap => 8)"))
        .isInstanceOf(AssertionError.class);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          prefix_scan(array(1Y))                | array<bigint>
          prefix_scan(array(1f))                | array<double>
          prefix_scan(array(1.25))              | array<decimal(13,2)>
          prefix_scan(array(1Y), 'max')         | array<tinyint>
          prefix_scan(array(1), weight => 2)    | array<bigint>
          prefix_scan(array(1), weight => 0.9)  | array<double>
          prefix_scan(array(1.5), 'product')    | array<double>
          approx_topk(array(1f), 1)             | array<struct<value:float,index:int>>
          one_hot(array(1), 2)                  | array<array<float>>
          shuffle_sample(3, 1)                  | array<bigint>
          """)
  void resultsHaveTheirDocumentedTypes(String sql, String type) {
    assertThat(rows.selectExpr(sql).schema().apply(0).dataType().catalogString()).isEqualTo(type);
  }

  @Test
  void aCallNamesItsColumnAsItWasWritten() {
    assertThat(rows.selectExpr("prefix_scan(a, op => 'max')", "shuffle_sample(9, 2)").columns())
        .containsExactly("prefix_scan(a, op => max)", "shuffle_sample(9, 2)");
  }

  @Test
  void udfsMatchTheirSql() {
    DataType bigint = DataTypes.LongType;
    ArrayType array = DataTypes.createArrayType(bigint);
    assertUdf(
        new InStaticLutUdf(bigint, Arrays.asList(2L, null)),
        "id",
        "in_static_lut(id, array(2, NULL))");
    assertUdf(
        new StaticLutGetUdf(DataTypes.StringType, DataTypes.IntegerType, Map.of("1", 10)),
        "s",
        "static_lut_get(s, map('1', 10))");
    assertUdf(new OneHotUdf(array, 3, Unknown.ZEROS), "a", "one_hot(a, 3, 'zeros')");
    assertUdf(
        new OneHotUdf(DataTypes.StringType, List.of("2", "0"), Unknown.EXTRA),
        "s",
        "one_hot(s, array('2', '0'), 'extra')");
    assertUdf(new OneColdUdf(array), "a", "one_cold(a)");
    assertUdf(
        new OneColdUdf(array, DataTypes.StringType, List.of("a", "b", "c")),
        "a",
        "one_cold(a, array('a', 'b', 'c'))");
    assertUdf(new PrefixScanUdf(bigint, ScanOp.MIN), "a", "prefix_scan(a, 'min')");
    assertUdf(
        new PrefixScanUdf(
            bigint, ScanOp.SUM, Map.of(ScanOption.WEIGHT, 0.5, ScanOption.INITIAL, 4), true, false),
        "a",
        "prefix_scan(a, weight => 0.5, initial => 4, exclusive => true)");
    assertUdf(
        new OneHotMatmulUdf(bigint, new double[][] {{1, 2}, {3, 4}}),
        "id % 2",
        "one_hot_matmul(id % 2, array(array(1, 2), array(3, 4)))");
    assertUdf(new ShuffleIndexUdf(20, 3), "id", "shuffle_index(id, 20, 3)");
    assertUdf(new ApproxTopKUdf(bigint, 2), "a", "approx_topk(a, 2)");
    assertUdf(
        new ApproxTopKSizeUdf(5, 0.9, 2, -1), "id * 999", "approx_topk_size(id * 999, 5, 0.9, 2)");
    assertUdf(new ShuffleSampleUdf(array, 2), "a, id", "shuffle_sample(a, 2, id)");

    ShuffleSampleUdf plain = new ShuffleSampleUdf(bigint, 2);
    spark.udf().register("plain", plain, plain.returnType());
    assertSame(expr("plain(id, id)"), "shuffle_sample(id, 2, id)");
    assertThat(
            TestSpark.messages(
                catchThrowable(() -> rows.selectExpr("plain(int(id), id)").collect())))
        .contains("made for [BIGINT, BIGINT]");
  }

  private void assertUdf(KernelUdf udf, String arguments, String sql) {
    udf.register(spark, "f");
    assertSame(expr("f(" + arguments + ")"), sql);
  }
}
