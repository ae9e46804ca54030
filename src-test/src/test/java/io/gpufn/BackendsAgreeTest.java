package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Whole queries over files, whose batches come from the RAPIDS Accelerator where it is active. */
@OnGpu
class BackendsAgreeTest {
  private static final List<String> QUERIES =
      List.of(
          "SELECT id FROM t WHERE in_static_lut(k, (SELECT k FROM t WHERE id % 3 = 0))",
          "SELECT id, static_lut_get(s, (SELECT DISTINCT s, array(length(s), 7) FROM t WHERE g < 5)) FROM t",
          "SELECT id, static_lut_get(g, (SELECT id, binary(s) FROM t WHERE id < 9)) FROM t",
          "SELECT id, one_hot(s, (SELECT s FROM t WHERE g < 4), 'extra') FROM t",
          "SELECT id, one_hot(s, (SELECT s FROM t), format => 'vector') FROM t",
          "SELECT id, one_cold(xs), approx_topk(xs, 3), prefix_scan(xs, floor => 0) FROM t",
          "SELECT id, one_hot_matmul(g, (SELECT id, array(id / 2, 1d) FROM range(12))) FROM t",
          "SELECT id, shuffle_sample(500, 4, 1, key => s, exclude => xs), shuffle_sample(xs, 2, id) FROM t",
          "SELECT id, transform(xs, x -> shuffle_index(abs(x), 999, 1)) FROM t",
          "SELECT one_hot_scatter_add(g, array(id / 4, 1d), 12), one_hot_labels(s) FROM t",
          "SELECT id, prefix_scan(k % 9, floor => 0) OVER (ORDER BY id) FROM t",
          "SELECT id, prefix_scan(k % 9) OVER (PARTITION BY g ORDER BY id) FROM t",
          "SELECT id, prefix_scan(g, weight => -1) OVER (PARTITION BY s ORDER BY id) FROM t",
          "SELECT * FROM shuffle_sample(TABLE(t), 50, 42, key => 'id')",
          "SELECT * FROM shuffle_sample(TABLE(t), 5, 42, key => 'id', per => 'g')",
          "SELECT count(DISTINCT id) FROM shuffle_sample(TABLE(t), 50, 42)",
          "SELECT * FROM shuffle_sample(100000, 300, 42)",
          "SELECT g, approx_topk(k, 4, payload => s) FROM t GROUP BY g",
          "SELECT approx_topk(k, 4) FROM t",
          // Operators whose input has no columns.
          "SELECT count(*) FROM shuffle_sample(TABLE(t), 50, 42)",
          "SELECT prefix_scan(1) OVER (ORDER BY 1) FROM t",
          "SELECT approx_topk(1, 3) FROM t",
          "SELECT count(DISTINCT s) FROM (SELECT shuffle_sample(1000000000, 3) AS s FROM t)",
          // Rows that would be an error, had they reached the call.
          "SELECT id, coalesce(if(g > 3, -1, NULL), shuffle_index(g, 4, 1)) FROM t",
          "SELECT id, if(g < 4, shuffle_index(g, 4, 1), -1) FROM t",
          "SELECT id, CASE WHEN g > 3 THEN -1 WHEN shuffle_index(g, 4, 1) > 1 THEN 1 END FROM t",
          "SELECT id FROM t WHERE g < 4 AND shuffle_index(g, 4, 1) = 2",
          "SELECT id FROM t WHERE g > 3 OR shuffle_index(g, 4, 1) = 2");

  @Test
  void theGpuGivesTheJvmsRows() {
    SparkSession jvm = TestSpark.session();
    String path = TestSpark.temporaryFolder().resolve("t").toString();
    jvm.range(0, 3000, 1, 3)
        .selectExpr("id", "xxhash64(id) AS k", "pmod(hash(id), 12) AS g")
        .selectExpr(
            "*",
            "nullif('s' || g, 's7') AS s",
            "if(g = 2, NULL, transform(sequence(1, g * g), i -> nullif(hash(id, i) % 300, 0))) AS xs")
        .write()
        .parquet(path);
    SparkSession gpu = TestSpark.session("spark.gpufn.backend", "gpu");
    SoftAssertions softly = new SoftAssertions();
    for (String sql : QUERIES) {
      List<String> expected = rows(jvm, path, sql);
      assertThat(expected).as(sql).isNotEmpty();
      softly
          .assertThatCode(() -> assertThat(rows(gpu, path, sql)).isEqualTo(expected))
          .as(sql)
          .doesNotThrowAnyException();
    }
    softly.assertAll();
  }

  private static List<String> rows(SparkSession spark, String path, String sql) {
    SparkSession.setActiveSession(spark);
    spark.read().parquet(path).createOrReplaceTempView("t");
    return TestSpark.sorted(spark.sql(sql));
  }

  @Test
  @EnabledIfSystemProperty(named = "gpufn.test.rapids", matches = "true")
  void aResultPastCudfsLimitOfElementsIsSplit() {
    SparkSession gpu = TestSpark.session("spark.gpufn.backend", "gpu");
    String sql = "SELECT sum(array_max(one_hot(id % 1000, 1000))) FROM range(0, 2200000, 1, 1)";
    assertThat(TestSpark.lines(gpu.sql(sql))).containsExactly("2200000.0");
  }
}
