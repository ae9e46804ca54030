package io.gpufn;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.kernels.device.Devices;
import io.gpufn.testing.OnJCuda;
import io.gpufn.testing.TestSpark;
import io.gpufn.udf.InStaticLutUdf;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How lookup tables are built, reused, freed and done without. */
class LookupTablesTest {
  private static final String LIMIT = "spark.gpufn.lut.maxBroadcastBytes";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSetUsedTwiceIsBuiltOnce(boolean adaptive) {
    SparkSession spark = TestSpark.session("spark.sql.adaptive.enabled", adaptive);
    TestSpark.saveAsView(spark.range(100).toDF(), "t");
    Dataset<Row> query =
        spark.sql(
            "SELECT sum(int(in_static_lut(id + 1, (SELECT id FROM range(9))))) FROM t WHERE in_static_lut(id, (SELECT id FROM range(9)))");
    assertThat(TestSpark.lines(query)).containsExactly("8");
    assertThat(TestSpark.metric(query, "tablesBuilt")).isEqualTo(1);
  }

  /** The session's maxResultSize is 8 MB. */
  @Test
  void shardsAreBuiltInParallelAndPassTheDriversResultLimit() {
    Dataset<Row> query =
        TestSpark.session()
            .sql(
                "SELECT count(*) FROM range(0, 4000000, 7) WHERE in_static_lut(xxhash64(id), (SELECT xxhash64(id % 2000000) FROM range(3000000)))");
    assertThat(TestSpark.lines(query)).containsExactly("285715");
    assertThat(TestSpark.metric(query, "tableSize")).isBetween(16_000_000L, 26_000_000L);
  }

  @Test
  void aSetFarLargerThanItsEstimateIsBuilt() {
    String set =
        "SELECT xxhash64(id, x) FROM range(500) LATERAL VIEW explode(sequence(1, 10000)) AS x";
    assertThat(
            TestSpark.lines(
                TestSpark.session()
                    .sql(
                        "SELECT in_static_lut(xxhash64(id, 10000), ("
                            + set
                            + ")) FROM range(499, 501, 1, 1)")))
        .containsExactly("true", "false");
  }

  @Test
  void aCachedTablesLookupTableLastsAsLongAsTheCacheEntry() {
    SparkSession spark = TestSpark.session();
    String path = TestSpark.temporaryFolder().resolve("allowed").toString();
    spark.range(3).write().parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("allowed");
    spark.sql("CACHE TABLE allowed");
    BiConsumer<Integer, Integer> expect =
        (rows, builds) -> {
          Dataset<Row> query =
              spark.sql(
                  "SELECT count(*) FROM range(9) WHERE in_static_lut(id, (SELECT id FROM allowed))");
          assertThat(TestSpark.lines(query)).containsExactly(rows.toString());
          assertThat(TestSpark.metric(query, "tablesBuilt")).isEqualTo((long) builds);
        };
    expect.accept(3, 1);
    expect.accept(3, 0);
    spark.range(5, 7).write().mode("append").parquet(path);
    expect.accept(5, 1);
    expect.accept(5, 0);
    spark.sql("UNCACHE TABLE allowed");
    expect.accept(5, 1);
    expect.accept(5, 1);
  }

  @Test
  void aStaticLutServesManyQueriesUntilItIsClosed() {
    SparkSession spark = TestSpark.session();
    StaticLut squares = StaticLut.of(spark.range(4).selectExpr("id", "id * id"));
    assertThat(squares.size()).isEqualTo(4);
    Dataset<Row> probes = spark.range(2, 6, 1, 1).selectExpr("int(id) AS k");
    assertThat(TestSpark.lines(probes.select(GpuFn.staticLutGet(col("k"), squares))))
        .containsExactly("4", "9", "NULL", "NULL");
    assertThat(probes.where(GpuFn.inStaticLut(col("k"), squares)).count()).isEqualTo(2);
    new InStaticLutUdf(squares).register(spark, "is_small");
    assertThat(spark.range(9).where("is_small(id)").count()).isEqualTo(4);
    assertThatThrownBy(() -> probes.select(GpuFn.inStaticLut(col("k").divide(2), squares)))
        .hasMessageContaining("compared as DOUBLE");
    squares.close();
    squares.close();
    assertThat(
            TestSpark.messages(
                catchThrowable(() -> probes.where(GpuFn.inStaticLut(col("k"), squares)).count())))
        .contains("closed");
  }

  @Test
  @OnJCuda
  void closingOrUncachingFreesTheGpusCopy() throws InterruptedException {
    SparkSession spark = TestSpark.session("spark.gpufn.backend", "gpu");
    Dataset<Row> keys = spark.range(5000).selectExpr("xxhash64(id)").cache();
    try (StaticLut table = StaticLut.of(keys)) {
      assertThat(
              spark.range(9).where(GpuFn.inStaticLut(functions.xxhash64(col("id")), table)).count())
          .isEqualTo(9);
      assertThat(Devices.heldBytes()).isBetween(40_000L, table.bytes());
    }
    assertThat(Devices.heldBytes()).isZero();
    assertThat(spark.range(9).where(GpuFn.inStaticLut(col("id"), keys)).count()).isZero();
    assertThat(Devices.heldBytes()).isPositive();
    keys.unpersist(true);
    for (int wait = 0; wait < 200 && Devices.heldBytes() > 0; wait++) {
      Thread.sleep(50);
    }
    assertThat(Devices.heldBytes()).isZero();
  }

  @Test
  void aStreamRereadsASubqueryButNeverAStaticLut() throws Exception {
    SparkSession spark = TestSpark.session();
    String events = TestSpark.temporaryFolder().toString();
    spark.sql("CREATE TABLE stream_allowed USING parquet AS SELECT 1L AS id");
    try (StaticLut snapshot = StaticLut.of(spark.table("stream_allowed"))) {
      StreamingQuery stream =
          spark
              .readStream()
              .schema("id BIGINT")
              .parquet(events)
              .select(
                  col("id"),
                  functions.expr("in_static_lut(id, (SELECT id FROM stream_allowed))"),
                  GpuFn.inStaticLut(col("id"), snapshot))
              .writeStream()
              .format("memory")
              .queryName("seen")
              .start();
      spark.range(1, 3, 1, 1).write().mode("append").parquet(events);
      stream.processAllAvailable();
      spark.sql("INSERT INTO stream_allowed VALUES (3)");
      spark.range(3, 4, 1, 1).write().mode("append").parquet(events);
      stream.processAllAvailable();
      stream.stop();
    }
    assertThat(TestSpark.sorted(spark.table("seen")))
        .containsExactly("1\ttrue\ttrue", "2\tfalse\tfalse", "3\ttrue\tfalse");
  }

  @ParameterizedTest
  @CsvSource({"true, true", "false, true", "true, false"})
  void pastTheLimitALookupRunsAsAJoinWithTheSameRowsInTheSameOrder(
      boolean adaptive, boolean generated) {
    String set = "(SELECT nullif(xxhash64(id % 300), xxhash64(7L)) FROM range(400))";
    List<String> queries =
        List.of(
            "SELECT id, in_static_lut(k, " + set + "), in_static_lut(id, (SELECT 1)) FROM t",
            "SELECT id FROM t WHERE NOT in_static_lut(k, (SELECT xxhash64(id) FROM range(300)))",
            "SELECT id, static_lut_get(k, (SELECT xxhash64(id), string(id) FROM range(300))) FROM (FROM t SELECT * ORDER BY -id)",
            "SELECT count_if(id > 0 AND in_static_lut(xxhash64(600 div id), "
                + set
                + ")) FROM range(500)",
            "SELECT in_static_lut(id, "
                + set
                + ") FROM (SELECT k AS id FROM t UNION ALL FROM range(9) SELECT id)",
            "SELECT count(*) FROM parts WHERE in_static_lut(p, (SELECT if(id = 0, 1, xxhash64(id)) FROM range(300)))");
    SparkSession spark =
        TestSpark.session(
            "spark.sql.adaptive.enabled", adaptive, "spark.sql.codegen.wholeStage", generated);
    TestSpark.saveAsView(
        spark.range(0, 500, 1, 3).selectExpr("id", "if(id % 50 = 0, NULL, xxhash64(id)) AS k"),
        "t");
    savePartitioned(spark);
    for (String sql : queries) {
      spark.conf().set(LIMIT, "auto");
      List<String> expected = TestSpark.lines(spark.sql(sql));
      spark.conf().set(LIMIT, "1k");
      Dataset<Row> joined = spark.sql(sql);
      assertThat(TestSpark.lines(joined)).as(sql).isEqualTo(expected);
      assertThat(TestSpark.metric(joined, "joinRows")).as(sql).isPositive();
    }
  }

  @Test
  void pastTheLimitOtherUsesNameTheLimit() {
    SparkSession spark = TestSpark.session(LIMIT, "1k");
    List<ThrowingCallable> uses =
        List.of(
            () ->
                spark
                    .sql(
                        "SELECT filter(array(id), x -> in_static_lut(x, (SELECT xxhash64(id) FROM range(999)))) FROM range(1)")
                    .collect(),
            () -> StaticLut.of(spark.range(999).selectExpr("xxhash64(id)")));
    uses.forEach(use ->
        assertThat(TestSpark.messages(catchThrowable(use))).contains(LIMIT + " (1024 bytes)"));
    assertThat(
            TestSpark.messages(
                catchThrowable(() ->
                    spark
                        .sql(
                            "SELECT static_lut_get(id, (SELECT least(id, 998), id FROM range(1000))) FROM range(1)")
                        .collect())))
        .contains("two different values", "998L");
  }

  @Test
  void aCharColumnMatchesWhateverItsPadding() {
    SparkSession spark = TestSpark.session();
    spark.sql("CREATE TABLE codes (c CHAR(4), s STRING) USING parquet");
    spark.sql(
        "INSERT INTO codes VALUES ('a', 'a'), ('b', 'b     '), ('c', ' c'), (NULL, 'long one')");
    assertThat(
            TestSpark.sorted(
                spark.sql(
                    """
                    SELECT trim(c), c IN ('a', 'b     ', ' c'), in_static_lut(c, array('a', 'b     ', ' c')),
                      in_static_lut(c, (SELECT s FROM codes)), static_lut_get(c, map('b ', 7)),
                      one_hot(c, array('b', 'a', 'c'), format => 'index'),
                      one_hot(c, (SELECT c FROM codes), format => 'index'), in_static_lut(s, array('b'))
                    FROM codes
                    """)))
        .containsExactly(
            "NULL\tNULL\tNULL\tNULL\tNULL\tNULL\tNULL\tfalse",
            "a\ttrue\ttrue\ttrue\tNULL\t1\t0\tfalse",
            "b\ttrue\ttrue\ttrue\t7\t0\t1\tfalse",
            "c\tfalse\tfalse\tfalse\tNULL\t2\t2\tfalse");
    try (StaticLut codes = StaticLut.of(spark.sql("VALUES ('a', 1), ('b   ', 2)"))) {
      Dataset<Row> found =
          spark
              .table("codes")
              .select(GpuFn.inStaticLut(col("c"), codes), GpuFn.staticLutGet(col("c"), codes));
      assertThat(TestSpark.sorted(found))
          .containsExactly("NULL\tNULL", "false\tNULL", "true\t1", "true\t2");
    }
    spark.sql("DROP TABLE codes");
  }

  private static void savePartitioned(SparkSession spark) {
    String path = TestSpark.temporaryFolder().resolve("parts").toString();
    spark.range(0, 40, 1, 1).selectExpr("id", "id % 4 AS p").write().partitionBy("p").parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("parts");
  }

  private static long scanMetric(Dataset<Row> query, String name) {
    return TestSpark.operators(query).stream()
        .filter(FileSourceScanExec.class::isInstance)
        .mapToLong(scan -> scan.metrics().apply(name).value())
        .sum();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "in_static_lut(id, sequence(0, 299))",
        "in_static_lut(id, (SELECT id FROM range(300)))"
      })
  void filesOutsideTheSetAreNotRead(String condition) {
    SparkSession spark = TestSpark.session();
    TestSpark.saveAsView(spark.range(0, 10_000, 1, 10).selectExpr("int(id)"), "t");
    Dataset<Row> query = spark.sql("SELECT * FROM t WHERE " + condition);
    assertThat(TestSpark.lines(query)).hasSize(300);
    assertThat(scanMetric(query, "numOutputRows")).isEqualTo(1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"array(1, 3)", "(SELECT id * 2 + 1 FROM range(2))"})
  void partitionsOutsideTheSetAreNotListed(String set) {
    SparkSession spark = TestSpark.session();
    savePartitioned(spark);
    Dataset<Row> query = spark.sql("SELECT * FROM parts WHERE in_static_lut(p, " + set + ")");
    assertThat(TestSpark.lines(query)).hasSize(20);
    assertThat(scanMetric(query, "numFiles")).isEqualTo(2);
  }
}
