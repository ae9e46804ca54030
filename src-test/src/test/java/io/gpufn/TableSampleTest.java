package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSampleTest {
  private final SparkSession spark = TestSpark.session();

  /** Ids 0..19, most of them in one partition, with empty partitions around. */
  private Dataset<Row> skewed() {
    return spark
        .range(0, 0, 1, 2)
        .union(spark.range(0, 17, 1, 1))
        .union(spark.range(17, 20, 1, 5))
        .selectExpr("id", "id % 2 AS g", "'same' AS same");
  }

  private List<Long> ids(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.getLong(0)).sorted().toList();
  }

  @ParameterizedTest
  @CsvSource({",", "id,", ",g", "id, g"})
  void eachRowIsEquallyLikely(String key, String per) {
    Dataset<Row> rows = skewed();
    long[] counts = new long[20];
    for (int seed = 0; seed < 40; seed++) {
      Dataset<Row> sample =
          GpuFn.shuffleSample(
              rows,
              per == null ? 8 : 4,
              seed,
              key == null ? List.of() : List.of(key),
              per == null ? List.of() : List.of(per));
      List<Long> drawn = ids(sample);
      assertThat(drawn).hasSize(8).doesNotHaveDuplicates();
      drawn.forEach(id -> counts[id.intValue()]++);
    }
    // Drawing without replacement shrinks each count's variance by the share left undrawn.
    double statistic =
        LongStream.of(counts).mapToDouble(count -> Math.pow(count - 16, 2) / (16 * 0.6)).sum();
    assertThat(new ChiSquaredDistribution(19).cumulativeProbability(statistic))
        .isBetween(0.001, 0.999);
  }

  @Test
  void aSampleIsIndependentOfRandWithTheSameSeed() {
    String sql =
        "SELECT avg(r) FROM shuffle_sample(TABLE(SELECT rand(42) AS r FROM range(200000)), 1000, 42)";
    assertThat(spark.sql(sql).head().getDouble(0)).isBetween(0.46, 0.54);
  }

  @Test
  void aKeyedSampleIsTheSameUnderAnyPartitioningAndGrowsWithK() {
    String sql =
        "SELECT * FROM shuffle_sample(TABLE(SELECT /*+ REPARTITION(%d) */ * FROM range(1000)), %d, 11, key => 'id')";
    List<Long> sample = ids(spark.sql(sql.formatted(1, 200)));
    assertThat(sample).hasSize(200).doesNotHaveDuplicates();
    assertThat(ids(spark.sql(sql.formatted(7, 200)))).isEqualTo(sample);
    assertThat(ids(spark.sql(sql.formatted(64, 200)))).isEqualTo(sample);
    assertThat(ids(spark.sql(sql.formatted(3, 201)))).containsAll(sample);
    assertThat(spark.range(1000).toDF().except(spark.sql(sql.formatted(5, 200))).count())
        .isEqualTo(800);
  }

  @Test
  void filtersStayOnTheirSideAndDuplicateRowsCount() {
    TestSpark.saveAsView(
        spark.range(0, 9000, 1, 3).selectExpr("id", "1 AS one", "parse_json('1') AS v"), "t");
    List<Long> sample = ids(spark.sql("SELECT * FROM shuffle_sample(TABLE(t), 500, 3)"));
    assertThat(sample).hasSize(500).doesNotHaveDuplicates();
    assertThat(ids(spark.sql("SELECT id FROM shuffle_sample(TABLE(t), 500, 3) WHERE id % 2 = 0")))
        .isEqualTo(sample.stream().filter(id -> id % 2 == 0).toList());
    assertThat(
            ids(
                spark.sql(
                    "SELECT id FROM shuffle_sample(TABLE(FROM t SELECT id WHERE id % 2 = 0), 500)")))
        .hasSize(500)
        .allMatch(id -> id % 2 == 0);
    for (String table :
        List.of(
            "SELECT one FROM t",
            "SELECT one FROM t WHERE rand() < 0.5",
            "SELECT /*+ REPARTITION(4) */ one FROM t")) {
      assertThat(
              TestSpark.lines(
                  spark.sql("SELECT count(*) FROM shuffle_sample(TABLE(" + table + "), 77)")))
          .containsExactly("77");
    }
  }

  @Test
  void aLargeSampleIsSharedOutInParallel() {
    assertThat(GpuFn.shuffleSample(spark.range(0, 5_000_000, 1, 3), 4_500_000, 1).count())
        .isEqualTo(4_500_000);
  }

  /** Running the same RDD again is what a retry does; here the rows come in another order. */
  @Test
  void aRetriedTaskStillGivesItsShare() {
    JavaRDD<Row> reordering =
        spark
            .range(0, 300, 1, 3)
            .toDF()
            .javaRDD()
            .glom()
            .flatMap(rows -> {
              List<Row> shuffled = new ArrayList<>(rows);
              Collections.shuffle(shuffled);
              return shuffled.iterator();
            });
    JavaRDD<Row> sample =
        GpuFn.shuffleSample(
                spark.createDataFrame(reordering, StructType.fromDDL("id BIGINT")), 100, 5)
            .javaRDD();
    List<Row> mixed = new ArrayList<>(sample.collectPartitions(new int[] {0})[0]);
    Stream.of(sample.collectPartitions(new int[] {1, 2})).forEach(mixed::addAll);
    assertThat(mixed).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void sessionVariablesAreConstants() {
    SparkSession spark = TestSpark.session();
    spark.sql("DECLARE k = 3");
    String sample = "SELECT * FROM shuffle_sample(TABLE(SELECT * FROM range(50)), %s)";
    assertThat(TestSpark.sorted(spark.sql(sample.formatted("k, seed => k + 1"))))
        .hasSize(3)
        .isEqualTo(TestSpark.sorted(spark.sql(sample.formatted("3, 4"))));
  }

  @Test
  void aStreamIsRefused() {
    assertThatThrownBy(() -> GpuFn.shuffleSample(spark.readStream().format("rate").load(), 1, 1))
        .hasMessageContaining("A stream has no size");
  }

  @Test
  void aSampleOfShuffledRowsIsNeverMixedFromTwoAttempts() {
    String sql = "SELECT * FROM shuffle_sample(TABLE(SELECT %s * FROM range(99)), 5, 1%s)";
    spark.conf().set("spark.sql.adaptive.enabled", false);
    BiFunction<String, String, Boolean> isRerunWhole =
        (hint, more) ->
            spark
                .sql(sql.formatted(hint, more))
                .queryExecution()
                .toRdd()
                .outputDeterministicLevel()
                .equals(DeterministicLevel.INDETERMINATE());
    assertThat(isRerunWhole.apply("/*+ REPARTITION(3, id) */", "")).isTrue();

    assertThat(isRerunWhole.apply("/*+ REPARTITION(3, id) */", ", key => 'id'")).isFalse();
  }
}
