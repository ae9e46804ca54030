package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each function in each part of a query, against a stand-in that Spark computes. @ is the call. */
class QueryShapesTest {
  private static final List<String> ROW_SHAPES =
      List.of(
          "SELECT id FROM t WHERE hash(@) % 2 = 0 AND id > 3",
          "SELECT CASE WHEN id % 2 = 0 THEN @ END, coalesce(@, @) FROM t",
          "SELECT transform(array(1, 2), i -> hash(@, i)) FROM t",
          "SELECT id, e FROM t LATERAL VIEW OUTER explode(array(@)) AS e",
          "SELECT DISTINCT @ FROM t",
          "SELECT @ AS c, count(*) FROM t GROUP BY c",
          "SELECT @ AS c, id % 2 AS g, count(*) FROM t GROUP BY ROLLUP(c, g)",
          "SELECT max(@), count(DISTINCT @), count(DISTINCT id), sum(id) FILTER (WHERE hash(@) > 0) FROM t",
          "SELECT @, count(*) FROM t GROUP BY k, xs, stored",
          "SELECT @ FROM (SELECT max(k) AS k, max(xs) AS xs, max(stored) AS stored FROM t GROUP BY id)",
          "SELECT k, xs, stored FROM t GROUP BY k, xs, stored HAVING hash(@) > 0",
          "SELECT id FROM t ORDER BY @, id LIMIT 5",
          "SELECT id FROM t DISTRIBUTE BY @ SORT BY @",
          "SELECT id, lag(@) OVER (ORDER BY id), rank() OVER (PARTITION BY @ ORDER BY id) FROM t",
          "SELECT id, n FROM t JOIN range(3) r(n) ON pmod(hash(@), 5) = n",
          "SELECT id, n FROM t FULL JOIN range(3) r(n) ON pmod(hash(@), 5) < n",
          "SELECT n, @ FROM range(38, 43) r(n) LEFT JOIN t ON id = n",
          "SELECT n, c FROM range(38, 43) r(n) LEFT JOIN (SELECT id, @ AS c FROM t) ON id = n",
          "SELECT n, (SELECT max(hash(@)) FROM t WHERE id = n) FROM range(5) r(n)",
          "SELECT n FROM range(9) r(n) WHERE EXISTS (SELECT 1 FROM t WHERE id = n AND hash(@) > 0)",
          "SELECT id, c FROM t, LATERAL (SELECT @ AS c)",
          "WITH c AS (SELECT id, @ AS c FROM t) SELECT a.c, b.c FROM c a JOIN c b ON a.id = b.id + 1",
          "SELECT @ FROM (SELECT * FROM t UNION ALL SELECT * FROM t WHERE id < 9)",
          "SELECT @ FROM t INTERSECT SELECT @ FROM t WHERE id < 9");

  private static final List<String> AGGREGATE_SHAPES =
      List.of(
          "SELECT @, count(DISTINCT k), count(DISTINCT xs) FROM t",
          "SELECT k, @, count(DISTINCT id % 2), @ FROM t GROUP BY k",
          "SELECT xs, if(id % 3 = 0, double('NaN'), (id % 3 - 1.5d) * 0) AS d, @, sum(id) FROM t GROUP BY xs, d",
          "SELECT k, id % 2 AS g, grouping(k), @, sum(id) FROM t GROUP BY CUBE(k, g)",
          "SELECT k FROM t GROUP BY k HAVING hash(@) > 0 AND count(*) > 1",
          "SELECT k FROM t GROUP BY k ORDER BY @, k LIMIT 3",
          "SELECT k, lag(@) OVER (ORDER BY k) FROM t GROUP BY k",
          "SELECT k, @, max(id) FROM t WHERE id > 99 GROUP BY k",
          "SELECT @, max(id) FROM t WHERE id > 99",
          "SELECT k, @, max(id) + (SELECT max(id) FROM t) FROM t WHERE id IN (SELECT id * 2 FROM t) GROUP BY k",
          "SELECT n, (SELECT @ FROM t WHERE k = n), (SELECT hash(@) + 1L FROM t WHERE id < n - 5) FROM range(4, 8) r(n)",
          "SELECT n FROM range(4, 8) r(n) WHERE EXISTS (SELECT 1 FROM t WHERE k = n HAVING @ IS NOT NULL)",
          "SELECT n, (SELECT @ FROM t WHERE k = n HAVING count(*) < 6) FROM range(4, 8) r(n)",
          "SELECT n, (SELECT c FROM (SELECT @ AS c FROM t WHERE k = n) WHERE hash(c) != 1) FROM range(4, 8) r(n)",
          "SELECT n FROM range(4, 8) r(n) WHERE n IN (SELECT coalesce(size(@), 0) + 7 FROM t WHERE k = n)",
          "SELECT n, c, m FROM range(4, 8) r(n), LATERAL (SELECT @ AS c, max(id) AS m FROM t WHERE k = n)",
          "WITH c AS (SELECT k, @ AS c, sum(id) AS s FROM t GROUP BY k) SELECT * FROM c a JOIN c b ON a.k = b.k + 1");

  private static final List<String> WINDOW_SHAPES =
      List.of(
          "SELECT id, @ OVER (ORDER BY id), @ OVER (PARTITION BY k ORDER BY id DESC), rank() OVER (ORDER BY id) FROM t",
          "SELECT id, @ OVER w - lag(id) OVER w FROM t WINDOW w AS (PARTITION BY xs ORDER BY -id)",
          "SELECT id, @ OVER (ORDER BY id), count(*) FROM t GROUP BY id HAVING id > 3",
          "SELECT DISTINCT @ OVER (PARTITION BY k ORDER BY id) % 3 FROM t",
          "SELECT * FROM (SELECT k, @ OVER (PARTITION BY k ORDER BY id) AS c FROM t) WHERE k > 2 AND c < 50",
          "SELECT @ OVER (ORDER BY id) FROM (SELECT @ OVER (ORDER BY id) AS id FROM t)",
          "SELECT @ OVER (ORDER BY id) FROM t WHERE id > 99",
          "SELECT n, c FROM range(4, 8) r(n), LATERAL (SELECT @ OVER (ORDER BY id) AS c FROM t WHERE k = n)",
          "WITH c AS (SELECT id, @ OVER (ORDER BY id) AS c FROM t) SELECT * FROM c a JOIN c b ON a.id = b.id + 1");

  private static final List<String> SUBQUERY_SHAPES =
      List.of(
          "SELECT n, (SELECT count(*) FROM t WHERE k = n AND id IN (SELECT k * 5 FROM t)) FROM range(8) r(n)",
          "SELECT n, (SELECT count(*) FROM t WHERE k = n AND id NOT IN (SELECT k FROM t WHERE k > 0) HAVING count(*) < 5) FROM range(8) r(n)",
          "SELECT n, (SELECT id FROM t WHERE k = n ORDER BY id DESC LIMIT 1) FROM range(8) r(n)",
          "SELECT n, id FROM range(8) r(n), LATERAL (SELECT id FROM t WHERE k = n ORDER BY id LIMIT 2)",
          "SELECT n, (SELECT count(s) + 1 FROM (SELECT sum(id) OVER (ORDER BY id) AS s FROM t WHERE k = n) WHERE s < 30) FROM range(8) r(n)",
          "SELECT n, (SELECT count(*) FROM (SELECT k, row_number() OVER (PARTITION BY k ORDER BY id) AS r FROM t) WHERE r <= 2 AND k = n HAVING count(*) < 5) FROM range(8) r(n)",
          "SELECT n, (SELECT slice(sort_array(collect_list(id)), 1, 2) FROM t WHERE k = n) FROM range(8) r(n)",
          "SELECT n, (SELECT count(*) IN (0, 11, 222, 3333, 44444, 555555, 6666666, 7, 8, 9, 10, 12) FROM t WHERE k = n) FROM range(8) r(n)",
          "SELECT id FROM t a WHERE EXISTS (SELECT 1 FROM t b WHERE b.k = a.id AND NOT EXISTS (SELECT 1 FROM t c WHERE c.k = b.id))",
          "SELECT id, id IN (SELECT k FROM t), k NOT IN (SELECT b.id FROM t b WHERE b.k = a.k) FROM t a",
          "SELECT id FROM t WHERE id IN (SELECT k FROM t) OR k NOT IN (SELECT id FROM t WHERE id > 2)",
          "SELECT k, count_if(id IN (SELECT k FROM t)) FROM t GROUP BY k HAVING k IN (SELECT id * 2 FROM t)",
          "WITH RECURSIVE c(n) AS (SELECT 0L UNION ALL SELECT n + 1 FROM c WHERE n IN (SELECT k FROM t)) SELECT * FROM c",
          "WITH RECURSIVE c(n) AS (SELECT 0L UNION ALL SELECT id + 1 FROM t WHERE id < 4 AND id IN (SELECT n FROM c)) SELECT * FROM c",
          "WITH c AS (SELECT k, rand(1) AS r FROM t) SELECT id FROM t WHERE id IN (SELECT k FROM c WHERE r < 0.2) AND id + 1 NOT IN (SELECT k FROM c WHERE r < 0.1 AND k > 0)");

  /** Small files pass for large ones, so that every rewrite applies. */
  private final SparkSession spark =
      TestSpark.session(
          "spark.gpufn.rewrites.enabled", true, "spark.sql.sources.fileCompressionFactor", 1e5);

  private final SparkSession plain =
      TestSpark.session(
          "spark.gpufn.rewrites.enabled",
          false,
          "spark.sql.codegen.wholeStage",
          false,
          "spark.sql.codegen.factoryMode",
          "NO_CODEGEN",
          "spark.sql.adaptive.enabled",
          false,
          "spark.sql.shuffle.partitions",
          1);

  private final Dataset<Row> rows =
      spark
          .range(0, 40, 1, 2)
          .selectExpr(
              "id",
              "nullif(id % 7, 6) AS k",
              "if(id % 9 = 8, NULL, array(id % 3, id % 5, 2)) AS xs");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "in_static_lut(k, (SELECT id * 2 FROM range(3)))",
        "one_hot(k, (SELECT id FROM range(4)), 'extra')",
        "sort_array(shuffle_sample(xs, 9, 7))",
        "approx_topk(xs, 2)"
      })
  void aRowFunctionActsAsAColumnOfItsResults(String call) {
    TestSpark.saveAsView(rows.selectExpr("*", call + " AS stored"), "t");
    String standIn =
        call.contains("SELECT")
            ? "if((SELECT true), stored, NULL)"
            : call.startsWith("sort_array") ? "if(rand(1) < 2, stored, NULL)" : "stored";
    assertAlike(ROW_SHAPES, call, standIn);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "approx_topk(id, 2).value | slice(sort_array(collect_list(id), false), 1, 2)",
        "one_hot_labels(id % 4) | sort_array(collect_set(id % 4))",
        "flatten(one_hot_scatter_add(0, array(id), 1)) | if(count(id) = 0, NULL, array(double(sum(id))))",
        "sort_array(shuffle_sample(collect_list(id), 99)) | sort_array(shuffle(collect_list(id)))"
      })
  void anAggregateActsAsItsBuiltInForm(String call, String builtIn) {
    TestSpark.saveAsView(rows, "t");
    assertAlike(AGGREGATE_SHAPES, call, builtIn);
  }

  @Test
  void aWindowScanActsAsARunningSum() {
    TestSpark.saveAsView(rows, "t");
    assertAlike(WINDOW_SHAPES, "prefix_scan(id)", "sum(id)");
  }

  @Test
  void rewritesInsideSubqueriesGiveSparksRows() {
    TestSpark.saveAsView(rows, "t");
    assertAlike(SUBQUERY_SHAPES, "", "");
  }

  private void assertAlike(List<String> shapes, String call, String standIn) {
    SoftAssertions softly = new SoftAssertions();
    plain.read().parquet(spark.table("t").inputFiles()).createOrReplaceTempView("t");
    for (String shape : shapes) {
      List<String> expected;
      try {
        expected = TestSpark.sorted(plain.sql(shape.replace("@", standIn)));
      } catch (Exception e) {
        // Spark refuses subqueries and random values in some places, whoever's they are.
        assertThat(e).isInstanceOf(AnalysisException.class);
        assertThat(standIn).as(e.getMessage()).containsAnyOf("SELECT", "rand", "shuffle");
        continue;
      }
      String sql = shape.replace("@", call);
      softly
          .assertThatCode(() -> assertThat(TestSpark.sorted(spark.sql(sql))).isEqualTo(expected))
          .as(sql)
          .doesNotThrowAnyException();
    }
    softly.assertAll();
  }
}
