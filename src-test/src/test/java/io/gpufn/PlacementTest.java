package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.kernels.device.Devices;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.testing.OnJCuda;
import io.gpufn.testing.TestSpark;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ExplainMode;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where calls run, and what EXPLAIN and the metrics say of it. */
class PlacementTest {
  private static final String SCAN = "SELECT prefix_scan(array(id, 2, 3)) FROM range(10)";

  private static SparkSession withNumbers(String backend) {
    SparkSession spark = TestSpark.session("spark.gpufn.backend", backend);
    TestSpark.saveAsView(
        spark
            .range(0, 10_000, 1, 2)
            .selectExpr("id", "string(id) AS text", "map(id, array(id)) AS other"),
        "t");
    return spark;
  }

  @Test
  void theJvmPathSaysWhy() {
    Dataset<Row> query = TestSpark.session().sql(SCAN);
    query.collect();
    assertThat(TestSpark.plan(query))
        .contains("GpuFnRows [prefix_scan], backend=jvm (spark.gpufn.backend is cpu)");
    assertThat(query.queryExecution().explainString(ExplainMode.fromString("formatted")))
        .contains("Placement: backend=jvm");
    assertThat(TestSpark.metric(query, "jvmRows")).isEqualTo(10);
  }

  @Test
  void withNoDriverAutoRunsOnTheJvmAndGpuFailsOnce() {
    Assumptions.assumeTrue(Devices.unavailableReason().isPresent(), "a GPU is present");
    Dataset<Row> auto = TestSpark.session("spark.gpufn.backend", "auto").sql(SCAN);
    assertThat(TestSpark.lines(auto)).contains("[1,3,6]");
    assertThat(TestSpark.plan(auto)).contains("backend=jvm (" + Devices.unavailableReason().get());
    for (String sql :
        List.of(
            "SELECT prefix_scan(array(1, 2, 3))",
            "SELECT prefix_scan(a) FROM VALUES (array(1)) t(a)")) {
      assertThatThrownBy(() -> TestSpark.session("spark.gpufn.backend", "GPU").sql(sql).collect())
          .hasMessageStartingWith("[GPUFN_NO_GPU]")
          .hasMessageContaining(Devices.unavailableReason().get());
    }
  }

  @Test
  void aBadSettingNamesItself() {
    assertThatThrownBy(() -> TestSpark.session("spark.gpufn.backend", "cuda").sql(SCAN).collect())
        .hasMessageContainingAll("spark.gpufn.backend", "'cuda'");
  }

  @Test
  void lookupsOverParquetRunInBatches() {
    Dataset<Row> query =
        withNumbers("cpu")
            .sql("SELECT count(*) FROM t WHERE in_static_lut(text, array('7', '70', 'x'))");
    assertThat(TestSpark.lines(query)).containsExactly("2");
    assertThat(TestSpark.plan(query)).contains("GpuFnBatches");
  }

  @Test
  void aFilterThatDropsMostOfABatchKeepsEveryColumnOfTheRest() {
    SparkSession spark = TestSpark.session();
    TestSpark.saveAsView(
        spark
            .range(0, 9000, 1, 2)
            .selectExpr(
                "id",
                "nullif(id % 50, 3) AS k",
                "string(nullif(id, 57)) AS text",
                "if(id % 4 = 0, NULL, (float(id), array(id, NULL))) AS pair",
                "(tinyint(id % 9), id % 2 = 0) AS flags",
                "map(id, binary(string(id))) AS m",
                "cast(id * 64 - 9000 AS DECIMAL(30, 0)) AS wide"),
        "t");
    List<String> conditions =
        List.of(
            "k",
            "7, 0, NULL",
            "wide",
            "-9000, -40, 24, 152, 32792",
            "flags",
            "(1Y, true), (8Y, false)");
    for (int i = 0; i < conditions.size(); i += 2) {
      Object[] parts = {conditions.get(i), conditions.get(i + 1)};
      assertThat(
              TestSpark.sorted(
                  spark.sql(
                      "SELECT * FROM t WHERE id > 5 AND in_static_lut(%s, array(%s))"
                          .formatted(parts))))
          .isNotEmpty()
          .isEqualTo(
              TestSpark.sorted(
                  spark.sql("SELECT * FROM t WHERE id > 5 AND %s IN (%s)".formatted(parts))));
    }
  }

  private static void assertUnreachedRowsRaiseNothing(SparkSession spark) {
    assertThat(
            TestSpark.lines(
                spark.sql(
                    "SELECT sum(CASE WHEN id < 5 THEN one_hot(id, 5, format => 'index') END) FROM t")))
        .containsExactly("10");
    assertThat(
            TestSpark.lines(
                spark.sql(
                    "SELECT count(*) FROM t WHERE id > 0 AND in_static_lut(9 div id, array(9, 1))")))
        .containsExactly("6");
    assertThat(
            TestSpark.lines(
                spark.sql("SELECT shuffle_index(id, 3, 1) < 3 FROM range(0, 100, 1, 1) LIMIT 2")))
        .containsExactly("true", "true");
    assertThat(
            TestSpark.messages(
                catchThrowable(() ->
                    spark
                        .sql(
                            "SELECT sum(CASE WHEN id < 6 THEN one_hot(id, 5, format => 'index') END) FROM t")
                        .collect())))
        .contains("`one_hot`", "but got 5L");
  }

  @Test
  void batchesRaiseNoErrorForRowsThatNeverReachTheCall() {
    assertUnreachedRowsRaiseNothing(withNumbers("cpu"));
  }

  @Test
  @OnGpu
  void neitherDoesTheGpu() {
    assertUnreachedRowsRaiseNothing(withNumbers("gpu"));
  }

  @Test
  @OnJCuda
  void theGpuPathShowsInThePlanAndTheMetrics() {
    SparkSession spark = withNumbers("gpu");
    Dataset<Row> query =
        spark.sql(
            "SELECT one_cold(prefix_scan(array(1, id % 2))), other[id][0] - id, text = id FROM t");
    assertThat(TestSpark.lines(query)).hasSize(10_000).containsOnly("0\t0\ttrue", "1\t0\ttrue");
    assertThat(TestSpark.plan(query)).contains("backend=cuda").doesNotContain("backend=jvm");
    assertThat(TestSpark.metric(query, "gpuRows")).isEqualTo(20_000);
    assertThat(TestSpark.metric(query, "jvmRows")).isZero();

    assertThat(TestSpark.plan(spark.sql("SELECT transform(array(id), x -> one_hot(x, 9)) FROM t")))
        .contains("backend=jvm (it is inside a lambda)");
    Dataset<Row> files =
        spark.sql("SELECT DISTINCT input_file_name(), one_cold(array(1, id % 1)) FROM t");
    assertThat(TestSpark.lines(files)).hasSize(2).allMatch(line -> line.contains(".parquet"));

    spark.conf().set("spark.gpufn.backend", "auto");
    assertThat(TestSpark.plan(spark.sql(SCAN)))
        .contains("backend=jvm (copying to the GPU would cost more than it saves)");
    Dataset<Row> small =
        spark.sql("SELECT count(*) FROM t WHERE in_static_lut(id, (SELECT id FROM range(5)))");
    assertThat(TestSpark.lines(small)).containsExactly("5");
    assertThat(TestSpark.metric(small, "gpuRows")).isZero();
  }

  @Test
  @OnJCuda
  void aBatchWhoseResultIsTooLargeIsSplit() {
    Dataset<Row> query =
        TestSpark.session("spark.gpufn.backend", "gpu")
            .sql("SELECT array_position(one_hot(id, 1000000), 1f) - 1 FROM range(0, 40, 1, 1)");
    assertThat(TestSpark.lines(query))
        .isEqualTo(IntStream.range(0, 40).mapToObj(String::valueOf).toList());
    assertThat(TestSpark.metric(query, "gpuSplits")).isPositive();
    assertThat(TestSpark.metric(query, "gpuRows")).isEqualTo(40);
  }

  @Test
  void equalCallsAreEqualExpressions() {
    SparkSession spark = withNumbers("cpu");
    spark.conf().set("spark.sql.adaptive.enabled", false);
    String grouped =
        "SELECT in_static_lut(id, array(1, 2)) AS k, count(*) FROM t GROUP BY in_static_lut(id, array(1, 2))";
    Dataset<Row> twice = spark.sql(grouped + " UNION ALL " + grouped);
    assertThat(TestSpark.sorted(twice))
        .containsExactly("false\t9998", "false\t9998", "true\t2", "true\t2");
    assertThat(TestSpark.plan(twice)).contains("ReusedExchange");
    String other = grouped.replace("1, 2", "1, 2, 3");
    assertThat(TestSpark.sorted(spark.sql(grouped + " UNION ALL " + other)))
        .contains("true\t2", "true\t3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT shuffle_sample(n, 2, 7) FROM wide",
        "SELECT shuffle_sample(n, 2, 7) FROM wide GROUP BY n",
        "SELECT n FROM shuffle_sample(TABLE(wide), 2, 7)",
        "SELECT explode(shuffle_sample(n, 2, 7)) FROM wide",
        "SELECT n FROM wide WHERE size(shuffle_sample(n, 2, 7)) > 0"
      })
  void anUnkeyedSampleReadsOnlyTheColumnsInUse(String sql) {
    SparkSession spark = TestSpark.session();
    TestSpark.saveAsView(spark.range(3).selectExpr("id + 5 AS n", "id AS unused"), "wide");
    Dataset<Row> rows = spark.sql(sql);
    assertThat(rows.collectAsList()).isNotEmpty();
    assertThat(TestSpark.plan(rows)).contains("ReadSchema: struct<n:bigint>");
  }
}
