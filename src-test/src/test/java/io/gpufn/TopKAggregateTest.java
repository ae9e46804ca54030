package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The aggregate by each of its routes against a sort, and the rewrites against Spark's own plans.
 */
class TopKAggregateTest {
  private static String path;

  @BeforeAll
  static void writeRows() {
    path = TestSpark.temporaryFolder().resolve("rows").toString();
    TestSpark.session()
        .range(0, 70_000, 1, 3)
        .selectExpr(
            "id",
            "nullif(int(sqrt(pmod(hash(id), 90000))), 7) AS g",
            "CASE WHEN int(sqrt(pmod(hash(id), 90000))) = 9 OR id % 11 = 0 THEN NULL WHEN id % 997 = 0 THEN double('NaN') ELSE pmod(hash(id, 1), 150) / 2 END AS score",
            "if(id % 5 = 0, NULL, hex(hash(id, 2))) AS name")
        .write()
        .parquet(path);
  }

  private static SparkSession session(Object... settings) {
    SparkSession spark = TestSpark.session(settings);
    spark.conf().set("spark.gpufn.rewrites.enabled", false);
    spark.read().parquet(path).createOrReplaceTempView("t");
    return spark;
  }

  private static String bySorting(String score, String payload, int k, boolean largest) {
    return ("slice(array_sort(collect_list(if(%s IS NULL, NULL, named_struct('value', %1$s, 'payload', %s))), (a, b) -> CASE"
            + " WHEN a.value %s b.value THEN -1 WHEN a.value != b.value THEN 1 WHEN a < b THEN -1 ELSE int(a > b) END), 1, %d)")
        .formatted(score, payload, largest ? ">" : "<", k);
  }

  private static void assertEqualsASort(
      SparkSession spark, String groups, String score, String payload, int k, boolean largest) {
    String call =
        "approx_topk(%s, %d, payload => %s, largest => %s)".formatted(score, k, payload, largest);
    String query = "SELECT " + (groups.isEmpty() ? "" : groups + ", ") + "%s FROM t GROUP BY ALL";
    List<String> expected =
        TestSpark.sorted(spark.sql(query.formatted(bySorting(score, payload, k, largest))));
    Dataset<Row> alone = spark.sql(query.formatted(call));
    assertThat(TestSpark.sorted(alone)).as(call).isEqualTo(expected);
    assertThat(TestSpark.plan(alone)).contains("GpuFnSelectBest");
    // So small an input is not worth a second pass for the count.
    spark.conf().set("spark.sql.sources.fileCompressionFactor", "0.01");
    spark.read().parquet(path).createOrReplaceTempView("t");
    String beside = query.formatted("if(count(*) < 0, NULL, " + call + ")");
    Dataset<Row> inSparks = spark.sql(beside);
    assertThat(TestSpark.sorted(inSparks)).as(beside).isEqualTo(expected);
    assertThat(TestSpark.plan(inSparks)).contains("ObjectHashAggregate");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | score | id | 1 | true",
        "'' | id | name | 20000 | true",
        "g | score | name | 5 | true",
        "g | name | score | 200 | false",
        "g > 99, left(name, 1) | (score, name) | id | 3 | true",
        "id div 2 | score | array(id) | 1 | false"
      })
  void equalsASort(String groups, String score, String payload, int k, boolean largest) {
    assertEqualsASort(session(), groups, score, payload, k, largest);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "g",
        "score * (id % 2 * 2 - 1)",
        "g > 99, left(name, 1)",
        "(g % 9, array(-score))"
      })
  void otherAggregatesAreJoinedBack(String groups) {
    String query =
        "SELECT "
            + groups
            + ", %s, sum(id) + size(%1$s), count(DISTINCT name), %s, sum(id) FROM t WHERE id %% 7 > 0 GROUP BY "
            + groups;
    query = query.replace(groups, groups.replace("%", "%%"));
    SparkSession spark = session("spark.sql.sources.fileCompressionFactor", 10);
    Dataset<Row> ours =
        spark.sql(
            query.formatted(
                "approx_topk(score, 3, payload => id)",
                "approx_topk(name, 2, payload => id, largest => false)"));
    Dataset<Row> builtIn =
        spark.sql(
            query.formatted(bySorting("score", "id", 3, true), bySorting("name", "id", 2, false)));
    assertThat(TestSpark.sorted(ours)).isEqualTo(TestSpark.sorted(builtIn));
    assertThat(TestSpark.plan(ours))
        .contains("GpuFnSelectBest")
        .doesNotContain("ObjectHashAggregate");
  }

  @Test
  void aFilterClauseSparesItsRowsAndKeepsEveryGroup() {
    SparkSession spark = session("spark.sql.ansi.enabled", true);
    String query = "SELECT g, %s FROM t GROUP BY g";
    String kept = "id % 3 > 0 AND g != 20";
    Dataset<Row> ours =
        spark.sql(
            query.formatted(
                "approx_topk(score, 4, payload => id div (id % 3)) FILTER (WHERE " + kept + ")"));
    String builtIn = bySorting("if(" + kept + ", score, NULL)", "id div (id % 3)", 4, true);
    assertThat(TestSpark.sorted(ours))
        .contains("20\t[]")
        .isEqualTo(TestSpark.sorted(spark.sql(query.formatted(builtIn))));
    assertThat(TestSpark.plan(ours)).contains("GpuFnSelectBest");
  }

  @Test
  void equalsASortWhenItSpills() {
    assertEqualsASort(
        session("spark.sql.windowExec.buffer.spill.threshold", 3000),
        "g",
        "score",
        "id",
        150,
        true);
  }

  private static void assertRewritten(String operator, String sql) {
    SparkSession spark = session("spark.sql.sources.fileCompressionFactor", 10);
    Dataset<Row> builtIn = spark.sql(sql);
    List<String> expected = TestSpark.sorted(builtIn);
    spark.conf().set("spark.gpufn.rewrites.enabled", true);
    Dataset<Row> ours = spark.sql(sql);
    assertThat(TestSpark.sorted(ours)).as(sql).isNotEmpty().isEqualTo(expected);
    assertThat(ours.schema()).isEqualTo(builtIn.schema());
    assertThat(TestSpark.plan(ours)).as(sql).contains(operator);
  }

  @ParameterizedTest
  @ValueSource(strings = {"r <= 3", "r = 1", "5 > r AND id % 2 = 0", "r <= 200"})
  void rowNumberFiltersGiveSparksRows(String condition) {
    assertRewritten(
        "GpuFnSelectBest",
        "SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY g div 9 ORDER BY score DESC NULLS FIRST, name, id) AS r FROM t) WHERE "
            + condition);
  }

  @Test
  void slicesOfSortedArraysGiveSparksElements() {
    String arrays =
        "(SELECT transform(sequence(0, id % 70), i -> if(hash(id, i) % 9 = 0, NULL, array(score, -0d * i, 0d, hash(i, id))[i % 4])) AS a FROM t WHERE id < 400)";
    assertRewritten(
        "sorted_prefix",
        "SELECT slice(sort_array(a), 1, 9), slice(sort_array(a, false), 1, 40) FROM " + arrays);
  }
}
