package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.examples.RegisterUdfs;
import io.gpufn.testing.Golden;
import io.gpufn.testing.TestSpark;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.runtime.BoxedUnit;

/**
 * The plans that the real RAPIDS Accelerator makes of our calls. They are never run, so no GPU is
 * needed; the plugin's 1 GB jar is, and the {@code rapids} profile fetches it.
 */
@Tag("rapids")
class RapidsPlanTest {
  private static final String OURS = GpuFnExtensions.class.getName();
  private static final String PLUGIN = "com.nvidia.spark.rapids.SQLExecPlugin";

  private static SparkSession start(String... extensions) {
    SparkSession.getDefaultSession()
        .foreach(session -> {
          session.stop();
          return null;
        });
    TestSpark.useMutableClassLoader();
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.sql.extensions", String.join(",", extensions))
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.rapids.sql.explain", "NONE")
            .config("spark.rapids.sql.enabled", false)
            .getOrCreate();
    TestSpark.saveAsView(
        spark
            .range(9)
            .selectExpr(
                "id",
                "string(id) AS s",
                "array(id / 2) AS xs",
                "array(id) AS ids",
                "array(string(id)) AS words",
                "cast(id AS decimal(9, 2)) AS d"),
        "t");
    spark.conf().set("spark.rapids.sql.enabled", true);
    return spark;
  }

  private static void assertStaysOnTheGpu(Dataset<Row> query, String function) {
    String plan = TestSpark.plan(query);
    assertThat(plan)
        .contains("gpu_" + function + "(")
        .doesNotContain(
            "CpuBridge", "GpuRowToColumnar", "HostColumnarToGpu", "GpuFnRows", "GpuFnBatches");
    SparkPlan root = query.queryExecution().executedPlan();
    assertThat(root.nodeName()).isEqualTo("GpuColumnarToRow");
    root.children()
        .head()
        .foreach(operator -> {
          assertThat(operator.nodeName())
              .as(plan)
              .startsWith("Gpu")
              .isNotEqualTo("GpuColumnarToRow");
          return BoxedUnit.UNIT;
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyCallStaysOnTheGpu(boolean oursFirst) {
    SparkSession spark = oursFirst ? start(OURS, PLUGIN) : start(PLUGIN, OURS);
    for (String call :
        List.of(
            "in_static_lut(id, array(1, 2))",
            "in_static_lut(s, (SELECT s FROM t))",
            "in_static_lut(d, array(1.5))",
            "static_lut_get(id, (SELECT id, s FROM t))",
            "one_hot(ids, 9)",
            "one_hot(s, (SELECT s FROM t), 'extra', 'index')",
            "one_cold(xs, array('a'))",
            "prefix_scan(xs, weight => 0.5, initial => id, reset => id > 3)",
            "prefix_scan(ids, initial => 1, reset => id > 3, floor => 0, cap => id)",
            "shuffle_sample(99, 3, 1)",
            "shuffle_sample(99, 3, 1, key => s, exclude => ids)",
            "shuffle_sample(words, 3, id)",
            "shuffle_index(id, 9, 1)",
            "one_hot_matmul(id, (SELECT id, xs FROM t))",
            "approx_topk(xs, 2)",
            "approx_topk_size(id, 2, 0.9)")) {
      assertStaysOnTheGpu(
          spark.sql("SELECT " + call + " FROM t"), call.substring(0, call.indexOf('(')));
    }
    assertStaysOnTheGpu(
        spark.sql("SELECT id FROM t WHERE in_static_lut(id, (SELECT id FROM t))"), "in_static_lut");
    assertStaysOnTheGpu(
        spark.sql("SELECT sum(one_cold(prefix_scan(xs))) FROM t GROUP BY s"), "one_cold");
    assertStaysOnTheGpu(
        spark.sql("SELECT transform(ids, x -> shuffle_index(x, 9, 1)) FROM t"), "shuffle_index");
    assertStaysOnTheGpu(spark.sql("SELECT * FROM shuffle_sample(100, 5, 1)"), "shuffle_index");

    assertThat(
            TestSpark.plan(
                spark.sql("SELECT prefix_scan(id) OVER (PARTITION BY s ORDER BY id) FROM t")))
        .contains("GpuRunningWindow");
    assertStaysOnTheGpu(spark.sql("SELECT one_hot(s, (SELECT s FROM t))[id] FROM t"), "one_hot");

    spark.conf().set("spark.gpufn.backend", "cpu");
    assertThat(TestSpark.plan(spark.sql("SELECT prefix_scan(xs) FROM t")))
        .doesNotContain("gpu_prefix_scan");
    spark.stop();
  }

  @Test
  void udfsRegisteredByHandStayOnTheGpu() {
    SparkSession spark = start(PLUGIN);
    RegisterUdfs.register(spark);
    assertStaysOnTheGpu(
        spark.sql("SELECT running_sum(xs), best_two(xs), is_allowed(id) FROM t"), "running_sum");
    assertStaysOnTheGpu(spark.sql("SELECT draw_three(id, id) FROM t"), "draw_three");
    spark.stop();
  }

  /** Where the plugin leaves an operator on the CPU, the swapped-in UDF runs its CPU body. */
  @ParameterizedTest
  @ValueSource(strings = {"lut", "onehot", "scan", "shuffle", "topk"})
  void theCpuBodiesGiveTheGoldenAnswers(String file) throws IOException {
    SparkSession spark = start(OURS, PLUGIN);
    spark.conf().set("spark.rapids.sql.mode", "explainOnly");
    // Keeps the optimizer from evaluating the calls before they are swapped.
    spark
        .conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConstantFolding,org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
    assertThat(
            spark
                .sql("SELECT prefix_scan(array(1))")
                .queryExecution()
                .optimizedPlan()
                .containsPattern(TreePattern.SCALA_UDF()))
        .isTrue();
    Golden.run(spark, file, true);
    spark.stop();
  }
}
