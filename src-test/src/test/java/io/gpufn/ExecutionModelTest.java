package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.testing.Outcome;
import io.gpufn.testing.TestSpark;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The functions and the rewrites keep the guarantees that Spark's own operators give. */
@Timeout(value = 3, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ExecutionModelTest {
  private static final String ADAPTIVE = "spark.sql.adaptive.enabled";
  private static final int ROWS = 60_000;
  private static String path;

  /** Each operator over t, with and without groups. */
  private static final List<String> OPERATORS =
      List.of(
          "SELECT sum(g) OVER (ORDER BY p) FROM t",
          "SELECT sum(id) OVER (PARTITION BY g ORDER BY p) FROM t",
          "SELECT prefix_scan(g, floor => 0) OVER (ORDER BY p) FROM t",
          "SELECT prefix_scan(id) OVER (PARTITION BY g ORDER BY p) FROM t",
          "FROM (SELECT *, row_number() OVER (PARTITION BY g ORDER BY p) AS r FROM t) SELECT * WHERE r = 1",
          "SELECT g, approx_topk(p, 2), count(*) FROM t GROUP BY g",
          "FROM shuffle_sample(TABLE(t), 10, 1)",
          "FROM shuffle_sample(TABLE(t), 10, 1, per => 'g')",
          "SELECT count(*) FROM range(900000) WHERE id NOT IN (SELECT nullif(id, -1) FROM t)",
          "SELECT count(*) FROM range(9) WHERE in_static_lut(id, (SELECT p FROM t))");

  @BeforeAll
  static void writeRows() {
    path = TestSpark.temporaryFolder().resolve("big").toString();
    TestSpark.session()
        .range(0, ROWS, 1, 3)
        .selectExpr("id", "id % 1000 AS g", "xxhash64(id) AS p")
        .write()
        .parquet(path);
  }

  private static SparkSession session(Object... settings) {
    SparkSession spark = TestSpark.session(settings);
    spark.conf().set("spark.gpufn.rewrites.minBytes", 0);
    spark.read().parquet(path).createOrReplaceTempView("big");
    return spark;
  }

  /** Asserts that a query is rewritten, and yet ends as it does in stock Spark. */
  private static Outcome assertAsInSpark(SparkSession spark, String sql) {
    Dataset<Row> ours = spark.sql(sql);
    Outcome found = Outcome.of(ours, true);
    assertThat(Outcome.rewritesIn(ours)).as(sql).isNotEmpty();
    spark.conf().set("spark.gpufn.rewrites.enabled", false);
    Dataset<Row> builtIn = spark.sql(sql);
    assertThat(found).as(sql).isEqualTo(Outcome.of(builtIn, true));
    assertThat(
            ours.queryExecution()
                .optimizedPlan()
                .sameResult(builtIn.queryExecution().optimizedPlan()))
        .isTrue();
    spark.conf().set("spark.gpufn.rewrites.enabled", true);
    return found;
  }

  @ParameterizedTest
  @CsvSource({"true, auto", "false, auto", "true, 500k", "false, 500k"})
  void theInputIsEvaluatedOnce(boolean adaptive, String tableLimit) {
    SparkSession spark =
        session(
            ADAPTIVE,
            adaptive,
            "spark.sql.adaptive.coalescePartitions.enabled",
            false,
            "spark.gpufn.lut.maxBroadcastBytes",
            tableLimit);
    LongAccumulator evaluated = spark.sparkContext().longAccumulator();
    spark
        .udf()
        .register(
            "counted",
            (UDF1<Long, Long>)
                id -> {
                  evaluated.add(1);
                  return id;
                },
            DataTypes.LongType);
    spark
        .table("big")
        .where("counted(id) IS NOT NULL")
        .observe("seen", functions.count("*"))
        .createOrReplaceTempView("t");
    for (String sql : tableLimit.equals("auto") ? OPERATORS : List.of(OPERATORS.getLast())) {
      evaluated.reset();
      Dataset<Row> query = spark.sql(sql);
      assertThat(Outcome.of(query, false).observed()).as(sql).contains("[" + ROWS + "]");
      assertThat(evaluated.value()).as(sql).isEqualTo(ROWS);
    }
  }

  @Test
  void operatorsStartNoJobOfTheirOwn() {
    SparkSession spark = session(ADAPTIVE, false);
    spark.table("big").createOrReplaceTempView("t");
    spark.sparkContext().setJobGroup("planning", "", false);
    // The last two broadcast a table, which is a job in Spark too.
    for (String sql : OPERATORS.subList(0, OPERATORS.size() - 2)) {
      assertThat(
              spark.sql(sql.replace(", count(*)", "")).queryExecution().toRdd().getNumPartitions())
          .isPositive();
    }
    spark.range(1).collect();
    spark.sparkContext().clearJobGroup();
    Failable.run(() -> spark.sparkContext().listenerBus().waitUntilEmpty());
    assertThat(spark.sparkContext().statusTracker().getJobIdsForGroup("planning")).hasSize(1);
  }

  @Test
  void exchangesAndTablesAreQueryStages() {
    Dataset<Row> query =
        session()
            .sql(
                "SELECT prefix_scan(id) OVER (PARTITION BY g ORDER BY p) FROM big WHERE in_static_lut(id, (SELECT g FROM big))");
    assertThat(TestSpark.lines(query)).hasSize(1000);
    assertThat(TestSpark.operators(query))
        .filteredOn(ExchangeQueryStageExec.class::isInstance)
        .extracting(stage -> ((QueryStageExec) stage).plan().nodeName())
        .containsExactlyInAnyOrder("GpuFnExchange", "GpuFnExchange", "GpuFnBuildTable");
  }

  /** Adaptive execution would drop the sort and the limit if it took a block for a row. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT id, prefix_scan(id) OVER (ORDER BY id) FROM big WHERE id < 9)",
        "(SELECT id, prefix_scan(id) OVER (PARTITION BY g > 99 ORDER BY id) FROM big WHERE id < 9)",
        "(FROM shuffle_sample(TABLE(FROM big SELECT id WHERE id < 9), 99, 1))",
        "(SELECT id FROM big, (SELECT approx_topk(g, 1) AS none FROM big WHERE p = 0) WHERE id < 9 AND size(none) = 0)"
      })
  void adaptiveExecutionSeesTrueRowCounts(String nineRows) {
    assertThat(
            TestSpark.lines(
                session("spark.sql.sources.fileCompressionFactor", 100)
                    .sql("SELECT id FROM " + nineRows + " ORDER BY id DESC LIMIT 2")))
        .containsExactly("8", "7");
  }

  @Test
  void aTableIsOverwrittenByAQueryThatReadsIt() {
    SparkSession spark = session();
    spark.sql("CREATE TABLE overwritten USING parquet AS FROM big SELECT * WHERE id < 1000");
    Dataset<Row> write =
        spark.sql(
            "INSERT OVERWRITE overwritten FROM big SELECT * WHERE id NOT IN (SELECT id FROM overwritten)");
    assertThat(TestSpark.plan(write)).contains("GpuFnBuildTable");
    assertThat(spark.table("overwritten").count()).isEqualTo(ROWS - 1000);
    spark.sql("DROP TABLE overwritten");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true | id IN (%s)",
        "true | in_static_lut(id, (%s))",
        "false | id IN (%s)",
        "false | in_static_lut(id, (%s))"
      })
  void manyNestedSubqueriesFinish(boolean adaptive, String test) {
    String branches =
        IntStream.range(0, 18)
            .mapToObj(i ->
                "SELECT count(*) FROM range(3000) WHERE "
                    + test.formatted(
                        "SELECT id + "
                            + i
                            + " FROM range(3000) WHERE "
                            + test.formatted("SELECT id * " + (i + 2) + " FROM range(10)")))
            .collect(Collectors.joining(" UNION ALL "));
    Dataset<Row> query = session(ADAPTIVE, adaptive).sql(branches);
    assertThat(TestSpark.lines(query)).hasSize(18).containsOnly("10");
    assertThat(TestSpark.metric(query, "tablesBuilt")).isEqualTo(36);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLimitSparesTheRowsAfterIt(boolean generated) {
    SparkSession spark = session("spark.sql.codegen.wholeStage", generated);
    // The sum overflows at the row with id 102.
    String sums =
        "SELECT %s(if(id < 100, 1, 4000000000000000000)) OVER (ORDER BY %s) AS y FROM big";
    String builtIn = sums.formatted("sum", "id");
    assertThat(assertAsInSpark(spark, builtIn + " LIMIT 3").rows()).hasSize(3);
    assertThat(assertAsInSpark(spark, "SELECT max(y) FROM (" + builtIn + " LIMIT 102)").error())
        .isEmpty();
    assertThat(assertAsInSpark(spark, builtIn + " LIMIT 103").error())
        .startsWith("ARITHMETIC_OVERFLOW");
    assertThat(assertAsInSpark(spark, sums.formatted("sum", "id div 50") + " LIMIT 100").error())
        .isEmpty();
    assertThat(assertAsInSpark(spark, sums.formatted("sum", "id div 50") + " LIMIT 101").error())
        .isNotEmpty();
    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    assertThat(TestSpark.lines(spark.sql(sums.formatted("prefix_scan", "id") + " LIMIT 3")))
        .containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT *, row_number() OVER (PARTITION BY g ORDER BY p) AS r FROM big) SELECT * WHERE r = 1",
        "SELECT *, sum(id) OVER (PARTITION BY g ORDER BY p) FROM big) SELECT *",
        "SELECT * FROM big) SELECT * WHERE id NOT IN (SELECT p FROM big WHERE id < 9)"
      })
  void aSeededSamplePicksTheSameRows(String rows) {
    SparkSession spark =
        session(
            "spark.sql.adaptive.coalescePartitions.minPartitionSize",
            "1k",
            "spark.sql.shuffle.partitions",
            20);
    assertThat(
            assertAsInSpark(
                    spark, "FROM (FROM (" + rows + ") TABLESAMPLE (10 PERCENT) REPEATABLE (42)")
                .rows())
        .isNotEmpty();
  }

  @Test
  void aShuffledJoinStaysWhereItsLayoutShows() {
    SparkSession spark = session("spark.sql.autoBroadcastJoinThreshold", 1);
    String rows = "(FROM big SELECT * WHERE id IN (SELECT g FROM big))";
    assertAsInSpark(spark, "SELECT count(*) FROM " + rows);
    for (String sql :
        List.of("FROM %s LIMIT 3", "SELECT first(id) FROM %s", "SELECT rand(1) FROM %s")) {
      Dataset<Row> query = spark.sql(sql.formatted(rows));
      assertThat(TestSpark.lines(query)).isNotEmpty();
      assertThat(Outcome.rewritesIn(query)).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true | id IN (%s)",
        "true | in_static_lut(id, (%s))",
        "false | id IN (%s)",
        "false | in_static_lut(id, (%s))"
      })
  void partitionsAreStillPrunedDynamically(boolean adaptive, String test) {
    SparkSession spark = session(ADAPTIVE, adaptive);
    String facts = TestSpark.temporaryFolder().resolve("facts").toString();
    spark
        .range(0, 80, 1, 1)
        .selectExpr("id", "id % 8 AS part")
        .write()
        .partitionBy("part")
        .parquet(facts);
    spark.read().schema("id BIGINT, part BIGINT").parquet(facts).createOrReplaceTempView("facts");
    Outcome outcome =
        Outcome.of(
            spark.sql(
                "SELECT /*+ BROADCAST(d) */ count(*) FROM facts JOIN (FROM big SELECT * WHERE id < 5000 AND "
                    + test.formatted("SELECT id FROM range(2)")
                    + ") d ON part = g"),
            false);
    assertThat(outcome.rows()).containsExactly("20");
    assertThat(outcome.partitionsRead()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEmptySetSparesTheOtherSideWhereSparkDoes(boolean adaptive) {
    SparkSession spark = session(ADAPTIVE, adaptive, "spark.sql.codegen.wholeStage", false);
    String failing = "FROM big SELECT id WHERE 1 div (id - 7) < 9 AND ";
    assertThat(TestSpark.lines(spark.sql(failing + "g IN (SELECT id FROM big WHERE p = 0)")))
        .isEmpty();
    assertThat(
            TestSpark.lines(spark.sql(failing + "g NOT IN (SELECT nullif(id, 3) FROM range(9))")))
        .isEmpty();
  }

  @Test
  void aSetLargerThanItsEstimateStillGivesSparksRows() {
    SparkSession spark = session("spark.gpufn.lut.maxBroadcastBytes", "10k");
    assertAsInSpark(
        spark,
        "FROM big SELECT id WHERE p NOT IN (SELECT xxhash64(explode) FROM range(1) LATERAL VIEW explode(sequence(9L, 70000L)) AS explode)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT max(id) FROM shuffle_sample(100000000000, 50000000000, 1)",
        "SELECT max(id) FROM shuffle_sample(TABLE(FROM range(100000000000)), 50000000, 1)",
        "SELECT max(shuffle_sample(100000000, 1000000, id)[7]) FROM range(100000)",
        "SELECT max(y) FROM (SELECT prefix_scan(id) OVER (ORDER BY hash(id)) AS y FROM range(100000000000))",
        "SELECT max(in_static_lut(id, (SELECT id % 7 FROM range(100000000000)))) FROM range(9)"
      })
  void cancelledTasksEnd(String sql) throws Exception {
    SparkSession spark = session();
    SparkContext context = spark.sparkContext();
    Phaser running = new Phaser();
    CountDownLatch started = new CountDownLatch(2);
    SparkListener tasks =
        new SparkListener() {
          @Override
          public void onTaskStart(SparkListenerTaskStart start) {
            running.register();
            started.countDown();
          }

          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            running.arriveAndDeregister();
          }
        };
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(tasks);
    CompletableFuture<Throwable> failure =
        CompletableFuture.supplyAsync(
            () -> {
              context.setJobGroup("cancelled", "", false);
              return catchThrowable(() -> spark.sql(sql).collect());
            },
            Thread.ofPlatform()::start);
    started.await();
    Thread.sleep(500);
    context.cancelJobGroup("cancelled");
    assertThat(TestSpark.messages(failure.get())).contains("cancelled");
    // Each of these would take hours, so ending at all shows that it looked.
    running.awaitAdvance(0);
    context.removeSparkListener(tasks);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, prefix_scan(x) OVER (ORDER BY id) AS x FROM (%s)",
        "SELECT id, x FROM shuffle_sample(TABLE(%s), 5, 1)",
        "SELECT id, id AS x FROM range(99) WHERE in_static_lut(id, (SELECT x FROM (%s)))",
        "SELECT id, id AS x FROM range(9999) WHERE id NOT IN (SELECT max(x) FROM (%s))"
      })
  void aPlanGrowsInStepWithItsQuery(String level) {
    SparkSession spark = session(ADAPTIVE, false);
    IntUnaryOperator lines =
        depth -> {
          String sql = "SELECT id, id AS x FROM range(99)";
          for (int i = 0; i < depth; i++) {
            sql = level.formatted(sql);
          }
          return (int) TestSpark.plan(spark.sql(sql)).lines().count();
        };
    assertThat(lines.applyAsInt(12)).isLessThan(4 * lines.applyAsInt(4));
  }
}
