package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.catalyst.scan.WindowScanExec;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.GenericRowWithSchema;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The window form against a plain loop, and the rewritten built-in windows against Spark's own. */
class WindowScanTest {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "id INT, g STRING, ts INT, x BIGINT, w BIGINT, r BOOLEAN, lo BIGINT, hi BIGINT");

  private record Options(
      String op,
      boolean weighted,
      boolean initial,
      boolean reset,
      boolean clamped,
      boolean exclusive) {
    String sql(String type) {
      return "prefix_scan(cast(x AS %s), '%s'".formatted(type, op)
          + (weighted ? ", weight => w" : "")
          + (initial ? ", initial => cast(lo AS " + type + ")" : "")
          + (reset ? ", reset => r" : "")
          + (clamped ? ", floor => lo, cap => hi" : "")
          + ", exclusive => "
          + exclusive;
    }

    /** The result for each id, by the definition. */
    Map<Integer, Long> loop(List<Row> sorted) {
      Map<Integer, Long> results = new HashMap<>();
      Long y = null;
      for (int i = 0; i < sorted.size(); i++) {
        Row row = sorted.get(i);
        Long x = row.getAs("x");
        Long lo = row.getAs("lo");
        if (i == 0
            || !Objects.equals(row.get(1), sorted.get(i - 1).get(1))
            || (reset && Boolean.TRUE.equals(row.getAs("r")))) {
          y = initial ? lo : null;
        }
        Long before = y;
        if (x != null) {
          y =
              y == null
                  ? x
                  : next(y, x, weighted ? Objects.requireNonNullElse(row.getAs("w"), 1L) : 1);
          y =
              clamped
                  ? Math.min(
                      Math.max(y, Objects.requireNonNullElse(lo, Long.MIN_VALUE)),
                      row.<Long>getAs("hi"))
                  : y;
        }
        results.put(row.getInt(0), exclusive ? before : y);
      }
      return results;
    }

    private long next(long y, long x, long weight) {
      return switch (op) {
        case "sum" -> x + weight * y;
        case "product" -> x * y;
        case "min" -> Math.min(x, y);
        case "max" -> Math.max(x, y);
        default -> x;
      };
    }
  }

  private static <T> T sometimes(Random random, T value) {
    return random.nextInt(8) == 0 ? null : value;
  }

  /** One large group among small ones; ties and NULLs in the order key. */
  private static List<Row> rows(Random random, int count, boolean unitWeights) {
    return IntStream.range(0, count)
        .mapToObj(id ->
            RowFactory.create(
                id,
                random.nextInt(3) > 0 ? "large" : sometimes(random, "g" + random.nextInt(9)),
                sometimes(random, random.nextInt(count / 2)),
                sometimes(random, random.nextInt(20) * 2L - 19),
                sometimes(
                    random, unitWeights ? random.nextInt(2) * 2L - 1 : random.nextInt(8) * 2L - 7),
                sometimes(random, random.nextInt(150) == 0),
                sometimes(random, -90L - random.nextInt(9)),
                90L + random.nextInt(9)))
        .toList();
  }

  /** Deals the rows, in order, into partitions of which some are empty. */
  private static void define(SparkSession spark, List<Row> rows, int partitions) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    JavaRDD<Row> empty = context.parallelize(List.of(), 2);
    spark
        .createDataFrame(empty.union(context.parallelize(rows, partitions)).union(empty), SCHEMA)
        .createOrReplaceTempView("t");
  }

  private static SparkSession session(int partitions, boolean adaptive) {
    return TestSpark.session(
        "spark.gpufn.rewrites.minBytes",
        0,
        "spark.sql.shuffle.partitions",
        partitions,
        "spark.sql.adaptive.enabled",
        adaptive,
        "spark.sql.adaptive.coalescePartitions.enabled",
        false,
        "spark.sql.ansi.enabled",
        false);
  }

  @ParameterizedTest
  @CsvSource({
    "1, BIGINT, 1, true",
    "2, BIGINT, 7, false",
    "3, BIGINT, 23, true",
    "4, DOUBLE, 9, true",
    "5, DOUBLE, 16, false",
    "6, 'DECIMAL(20, 0)', 11, true"
  })
  void equalsAPlainLoop(int seed, String type, int partitions, boolean adaptive) {
    Random random = new Random(seed);
    SparkSession spark = session(partitions, adaptive);
    List<Row> rows = rows(random, 600, !type.equals("BIGINT"));
    define(spark, rows, 1 + random.nextInt(5));
    List<Options> all = new ArrayList<>();
    for (int variant = 0; variant < 4; variant++) {
      for (String op :
          List.of(
              "sum",
              "weighted",
              "clamped",
              "min",
              "max",
              "fill",
              type.equals("BIGINT") ? "product" : "sum")) {
        boolean special = op.endsWith("ed");
        all.add(
            new Options(
                special ? "sum" : op,
                op.equals("weighted"),
                variant % 2 == 1,
                variant >= 2,
                op.equals("clamped"),
                variant > 0 && random.nextBoolean()));
      }
    }
    for (boolean grouped : new boolean[] {true, false}) {
      boolean reverse = random.nextBoolean();
      List<Options> options = grouped || seed % 2 == 0 ? all : all.subList(0, 1);
      Comparator<Integer> ascending = Comparator.nullsFirst(Comparator.naturalOrder());
      List<Row> sorted =
          rows.stream()
              .map(row ->
                  grouped
                      ? row
                      : RowFactory.create(
                          IntStream.range(0, 8)
                              .mapToObj(i -> i == 1 ? null : row.get(i))
                              .toArray()))
              .<Row>map(row ->
                  new GenericRowWithSchema(
                      IntStream.range(0, 8).mapToObj(row::get).toArray(), SCHEMA))
              .sorted(
                  Comparator.<Row, String>comparing(row -> String.valueOf(row.get(1)))
                      .thenComparing(
                          row -> row.<Integer>getAs("ts"),
                          reverse ? ascending.reversed() : ascending))
              .toList();
      String over =
          ", reverse => "
              + reverse
              + ") OVER ("
              + (grouped ? "PARTITION BY g" : "")
              + " ORDER BY ts)";
      Dataset<Row> query =
          spark.sql(
              options.stream()
                  .map(each -> "bigint(" + each.sql(type) + over + ")")
                  .collect(Collectors.joining(", ", "SELECT id, ", " FROM t")));
      List<Row> results = query.collectAsList();
      assertThat(results).hasSameSizeAs(rows);
      assertThat(TestSpark.operators(query))
          .filteredOn(WindowScanExec.class::isInstance)
          .hasSize(1);
      for (int i = 0; i < options.size(); i++) {
        Map<Integer, Long> expected = options.get(i).loop(sorted);
        for (Row row : results) {
          assertThat(row.get(i + 1))
              .as("%s%s at %s", options.get(i).sql(type), over, row.get(0))
              .isEqualTo(expected.get(row.getInt(0)));
        }
      }
    }
  }

  private static List<String> scanned(SparkSession spark, String call, String values) {
    return TestSpark.lines(
        spark.sql(
            "SELECT "
                + call
                + " OVER (ORDER BY i) FROM (SELECT inline(transform(array("
                + values
                + "), (x, i) -> (x, i))))"));
  }

  @Test
  void regroupingMakesNoNanOrOverflowOfItsOwn() {
    SparkSession spark = session(9, false);
    assertThat(scanned(spark, "prefix_scan(x, 'product')", "2, 3, 4"))
        .containsExactly("2", "6", "24");
    String big = "9223372036854775807L";
    Map<String, String> cases =
        Map.of(
            "prefix_scan(x.b, weight => x.w)",
            "named_struct('w', 1e200, 'b', 0d), (1e200, 0d), (1e200, 0d), (1e200, 0d), (1d, 1d), (1d, 1d)"
                .replaceAll(", \\((\\S+), (\\w+)\\)", ", named_struct('w', $1, 'b', $2)"),
            "prefix_scan(x)",
            "0d, -1.7e308, 1.7e308, 1.7e308, -1.7e308, double('inf'), 1d, double('-inf'), 2d",
            "prefix_scan(x, 'product')",
            "1d, pow(2, 700), pow(2, -700), pow(2, -700), pow(2, 700), 3d",
            "prefix_scan(x, floor => 0)",
            "5, -" + big + ", -" + big + ", " + big + ", 1, 1, 7");
    cases.forEach((call, values) -> {
      List<String> loop = scanned(session(1, false), call, values);
      for (int partitions : new int[] {2, 3, 4}) {
        assertThat(scanned(session(partitions, false), call, values)).as(call).isEqualTo(loop);
      }
    });
    SparkSession ansi = session(3, false);
    ansi.conf().set("spark.sql.ansi.enabled", true);
    assertThat(
            scanned(
                ansi,
                "prefix_scan(x)",
                "0, -" + big + ", " + big + ", " + big + ", -" + big + ", 0"))
        .endsWith("0");
    assertThat(
            TestSpark.messages(
                catchThrowable(
                    () -> scanned(ansi, "prefix_scan(x)", "1, 1, " + big + ", -9, 0, 0"))))
        .contains("ARITHMETIC_OVERFLOW");
  }

  /** The input comes through a shuffle, and one partition arrives in another order on each read. */
  @Test
  void tiedRowsKeepOneOrderAcrossThePasses() {
    SparkSession spark = session(5, false);
    JavaRDD<Row> unordered =
        spark
            .range(400)
            .repartition(3)
            .javaRDD()
            .mapPartitions(ids -> {
              List<Row> rows = new ArrayList<>();
              ids.forEachRemaining(id -> rows.add(RowFactory.create(id % 3, id)));
              Collections.shuffle(rows);
              return rows.iterator();
            });
    spark
        .createDataFrame(unordered, StructType.fromDDL("ts BIGINT, x BIGINT"))
        .createOrReplaceTempView("t");
    RDD<Row> scanned =
        spark.sql("SELECT x, prefix_scan(x, weight => 3) OVER (ORDER BY ts) FROM t").rdd();
    for (int retry = 0; retry < 2; retry++) {
      // Between the passes, all shuffle output is lost.
      MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      tracker.removeOutputsOnExecutor("driver");
      long y = 0;
      for (Row row : scanned.toJavaRDD().collect()) {
        y = row.getLong(0) + 3 * y;
        assertThat(row.getLong(1)).isEqualTo(y);
      }
    }
  }

  @Test
  void oneHugeTieIsSpreadOverTheTasks() {
    List<Integer> sizes =
        session(8, false)
            .sql("SELECT prefix_scan(id) OVER (ORDER BY id > 0) FROM range(80000)")
            .javaRDD()
            .glom()
            .map(List::size)
            .collect();
    assertThat(Collections.max(sizes)).isLessThan(15_000);
  }

  private static final String BUILT_INS =
      "sum(x) OVER w, sum(cast(x AS DECIMAL(7, 2))) OVER w, sum(cast(x AS DECIMAL(20, 2))) OVER w, count(x) OVER w,"
          + " count(*) OVER w, min(g) OVER w, max(x) OVER w";

  private static void assertRewritten(SparkSession spark, boolean expected, String sql) {
    spark.conf().set("spark.gpufn.rewrites.enabled", false);
    Dataset<Row> builtIn = spark.sql(sql);
    List<String> rows = TestSpark.sorted(builtIn);
    spark.conf().set("spark.gpufn.rewrites.enabled", true);
    Dataset<Row> ours = spark.sql(sql);
    assertThat(TestSpark.sorted(ours)).as(sql).isEqualTo(rows);
    assertThat(ours.schema()).isEqualTo(builtIn.schema());
    assertThat(TestSpark.plan(ours).contains("GpuFnWindowScan")).as(sql).isEqualTo(expected);
  }

  @Test
  void builtInWindowsGiveSparksRows() {
    SparkSession spark = session(6, true);
    define(spark, rows(new Random(9), 700, false), 3);
    for (String window :
        List.of(
            "ORDER BY ts",
            "PARTITION BY g ORDER BY ts DESC NULLS FIRST, w",
            "PARTITION BY r, g ORDER BY g COLLATE UTF8_LCASE, x / 3, (w, g) DESC")) {
      assertRewritten(
          spark, true, "SELECT id, " + BUILT_INS + " FROM t WINDOW w AS (" + window + ")");
    }
    // These depend on the order of tied rows, which Spark leaves open.
    String ordered =
        "sum(x / 7) OVER w, last(struct(x), true) OVER w, last(x, true) OVER w, row_number() OVER w";
    for (String window :
        List.of(
            "PARTITION BY g ORDER BY ts, id", "ORDER BY g, cast(x AS DECIMAL(30, 2)) DESC, id")) {
      assertRewritten(
          spark,
          true,
          "SELECT id, %s, %s FROM t WINDOW w AS (%s ROWS UNBOUNDED PRECEDING)"
              .formatted(BUILT_INS, ordered, window));
    }
    assertRewritten(spark, false, "SELECT id, sum(x) OVER (PARTITION BY x / 3 ORDER BY id) FROM t");
    assertRewritten(
        spark, false, "SELECT id, max(array(x)) OVER (PARTITION BY g ORDER BY id) FROM t");
    assertRewritten(
        spark, false, "SELECT id, sum(x) OVER w, lag(x) OVER w FROM t WINDOW w AS (ORDER BY id)");
    assertRewritten(
        spark,
        false,
        "SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), try_sum(x) OVER (ORDER BY id) FROM t");
  }

  @Test
  void aPartitionLargerThanItsMemorySpills() {
    SparkSession spark = session(2, false);
    spark.conf().set("spark.sql.windowExec.buffer.spill.threshold", 20_000);
    spark
        .range(0, 150_000, 1, 2)
        .selectExpr(
            "id", "pmod(hash(id), 3) * int(id % 2 = 0) * hash(id % 1000) AS ts", "id % 11 AS x")
        .createOrReplaceTempView("t");

    JavaRDD<Row> rows = spark.table("t").javaRDD();
    spark.createDataFrame(rows, spark.table("t").schema()).createOrReplaceTempView("t");
    String sql = "SELECT id, sum(x) OVER (ORDER BY ts), row_number() OVER (ORDER BY ts) FROM t";
    assertRewritten(spark, true, sql);
    List<Long> spilled =
        spark
            .sql(sql)
            .javaRDD()
            .mapPartitions(all -> {
              all.forEachRemaining(row -> {});
              return List.of(TaskContext.get().taskMetrics().diskBytesSpilled()).iterator();
            })
            .collect();
    assertThat(Collections.max(spilled)).isPositive();
  }

  private static final class Greedy extends MemoryConsumer {
    Greedy() {
      super(TaskContext.get().taskMemoryManager(), MemoryMode.ON_HEAP);
    }

    @Override
    public long spill(long size, MemoryConsumer trigger) {
      return 0;
    }
  }

  @Test
  void theSortGivesUpItsMemoryToOperatorsAbove() {
    List<Boolean> right =
        session(1, false)
            .sql("SELECT id, prefix_scan(1) OVER (ORDER BY id) FROM range(60000)")
            .javaRDD()
            .mapPartitions(rows -> {
              long seen = 0;
              long wrong = 0;
              while (rows.hasNext()) {
                wrong += Math.abs(rows.next().getLong(1) - ++seen);
                if (seen == 1) {
                  MemoryConsumer greedy = new Greedy();
                  greedy.freeMemory(greedy.acquireMemory(Long.MAX_VALUE / 2));
                }
              }
              long spilled = TaskContext.get().taskMetrics().diskBytesSpilled();
              return List.of(wrong == 0 && seen == 60_000 && spilled > 0).iterator();
            })
            .collect();
    assertThat(right).containsExactly(true);
  }

  @Test
  void theDataFrameApiTakesAWindow() {
    Dataset<Row> rows =
        session(3, true)
            .range(1, 5)
            .select(
                GpuFn.prefixScan(functions.col("id"), new ScanOptions().op(ScanOp.PRODUCT))
                    .over(Window.orderBy("id")));
    assertThat(TestSpark.lines(rows)).containsExactly("1", "2", "6", "24");
  }
}
