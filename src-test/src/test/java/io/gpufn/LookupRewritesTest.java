package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.OnJCuda;
import io.gpufn.testing.TestSpark;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Built-in SQL gives the same rows with the rewrites on and off. */
class LookupRewritesTest {
  private static String path;

  @BeforeAll
  static void writeRows() {
    path = TestSpark.temporaryFolder().resolve("rows").toString();
    Stream<String> keys =
        IntStream.range(0, LookupPropertiesTest.KEYS.size())
            .mapToObj(
                i -> "if(id % 13 = 5, NULL, " + LookupPropertiesTest.KEYS.get(i) + ") AS k" + i);
    TestSpark.session()
        .range(0, 300, 1, 2)
        .selectExpr("id", "int(pmod(hash(id), 90) - 20) AS n")
        .selectExpr(Stream.concat(Stream.of("id"), keys).toArray(String[]::new))
        .write()
        .parquet(path);
  }

  private static SparkSession session(String backend, boolean rewrites) {

    SparkSession spark =
        TestSpark.session(
            "spark.gpufn.backend",
            backend,
            "spark.gpufn.rewrites.enabled",
            rewrites,
            "spark.gpufn.rewrites.minBytes",
            "1k");
    spark.read().parquet(path).createOrReplaceTempView("t");
    return spark;
  }

  private static void assertRewritten(String backend, boolean expected, String sql) {
    Dataset<Row> builtIn = session("cpu", false).sql(sql);
    List<String> rows = TestSpark.sorted(builtIn);
    Dataset<Row> ours = session(backend, true).sql(sql);
    assertThat(TestSpark.sorted(ours)).as(sql).isEqualTo(rows);
    assertThat(ours.schema()).isEqualTo(builtIn.schema());
    assertThat(TestSpark.plan(ours).contains("GpuFn")).as("rewritten: %s", sql).isEqualTo(expected);
    assertThat(TestSpark.plan(builtIn)).doesNotContain("GpuFn");
  }

  @Test
  void onTheJvm() {

    List<String> forms =
        List.of(
            "SELECT id FROM t WHERE %s IN (SELECT %1$s FROM t WHERE %s)",
            "SELECT id FROM t WHERE %s NOT IN (SELECT %1$s FROM t WHERE %s)",
            "SELECT id, %s IN (SELECT %1$s FROM t WHERE %s) FROM t",
            "SELECT id FROM t WHERE id < 3 OR %s NOT IN (SELECT %1$s FROM t WHERE %s)",
            "SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b WHERE b.%s = a.%1$s AND %s)");
    List<String> sets = List.of("id < 5", "id < 14", "id % 1000 = 999");
    for (String form : forms) {
      sets.forEach(set -> assertRewritten("cpu", true, form.formatted("k2", set)));
    }
    // Arrays and structs with floats in them are compared through expressions that we leave alone.
    for (int key = 0; key < 15; key++) {
      assertRewritten("cpu", true, forms.get(key % 3 * 2).formatted("k" + key, sets.get(key % 2)));
    }
    assertRewritten("cpu", true, "SELECT id FROM t WHERE k16 IN (SELECT k16 FROM t WHERE id < 6)");
    assertRewritten(
        "cpu",
        true,
        "SELECT a.id FROM t a ANTI JOIN (FROM t SELECT * WHERE id < 60) b ON a.k0 = b.k0 AND b.k11 = a.k11");
    assertRewritten(
        "cpu", true, "SELECT id FROM t WHERE k1 IN (SELECT id * 2 FROM t WHERE id < 200)");
  }

  @Test
  @OnJCuda
  void onTheGpu() {
    assertRewritten("gpu", true, "SELECT id FROM t WHERE k2 IN (SELECT k2 FROM t WHERE id < 14)");
    assertRewritten("gpu", true, "SELECT id, k11 NOT IN (SELECT k11 FROM t WHERE id < 5) FROM t");
  }

  @Test
  void notInOfZerosAndNanIsLeftToSpark() {
    String probes = "(SELECT id, if(id % 2 = 0, -0d, double('NaN')) AS x FROM t)";
    String members = "(SELECT if(id = 0, 0d, double('NaN')) FROM t WHERE id < 2)";
    assertRewritten("cpu", false, "SELECT id FROM " + probes + " WHERE x NOT IN " + members);
    assertThat(
            TestSpark.lines(
                session("cpu", true)
                    .sql("SELECT bool_and(in_static_lut(x, " + members + ")) FROM " + probes)))
        .containsExactly("true");
  }

  @Test
  void otherJoinsAreLeftAlone() {
    assertRewritten(
        "cpu", false, "SELECT /*+ MERGE(b) */ a.id FROM t a SEMI JOIN t b ON a.k2 = b.k2");
    assertRewritten(
        "cpu", false, "SELECT a.id FROM t a SEMI JOIN t b ON a.k2 = b.k2 AND a.id < b.id");
    assertRewritten("cpu", false, "SELECT a.id FROM t a SEMI JOIN t b ON a.k2 <=> b.k2");
    assertRewritten(
        "cpu", false, "SELECT id FROM t WHERE (k0, k1) NOT IN (SELECT k0, k1 FROM t WHERE id < 9)");
    assertRewritten("cpu", false, "SELECT id FROM range(9) WHERE id IN (SELECT id FROM range(3))");
  }
}
