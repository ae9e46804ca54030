package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.testing.InEveryMode;
import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.ml.classification.LogisticRegression;
import org.apache.spark.ml.feature.OneHotEncoder;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One-hot values stay indices; and their uses in Spark ML and linear algebra. */
class OneHotIndexTest extends InEveryMode {
  @Override
  protected void check(SparkSession spark, boolean ansi) {
    TestSpark.saveAsView(
        spark
            .range(0, 60, 1, 2)
            .selectExpr(
                "id",
                "nullif(int(id % 9), 8) AS x",
                "int(id % 7) AS y",
                "array(int(id % 6), NULL) AS xs",
                "chr(97 + id % 4) AS s"),
        "t");
    String labels = "(SELECT chr(97 + id) FROM range(3))";
    List<String> pairs = new ArrayList<>();
    for (String[] use :
        new String[][] {
          {"one_hot(x, 6, 'zeros')", "one_cold(%s)"},
          {"one_hot(x, 6, 'extra')", "%s[y]"},
          {"one_hot(x, 6, 'zeros')", "get(%s, y)"},
          {"one_hot(x, 8)", "element_at(%s, -1 - y)"},
          {"one_hot(x, 6, 'zeros')", "try_element_at(%s, y + 1)"},
          {"one_hot(nullif(s, 'b'), " + labels + ", 'extra')", "size(%s)"},
          {"one_hot(x, 7, 'zeros')", "%s = one_hot(y, 7)"},
          {"one_hot(x, 8)", "%s <=> one_hot(y, 7)"},
          {"one_hot(x, 8)", "%s IS NULL"},
          {"one_hot(xs, 6)", "one_cold(%s)"},
          {"one_hot(xs, 6)", "%s[0][2]"},
          {"one_hot(s, " + labels + ", 'extra')", "one_cold(%s, array(7, 8, 9))"}
        }) {
      // reverse(reverse(...)) hides the value from the rule.
      pairs.addAll(
          List.of(use[1].formatted(use[0]), use[1].formatted("reverse(reverse(" + use[0] + "))")));
    }
    assertAgree(spark, "t", pairs.toArray(String[]::new));

    spark.sql(
        "CREATE OR REPLACE TEMP VIEW w AS SELECT id, transform(sequence(0, 3), j -> float(hash(id, j) % 99)) AS v FROM range(8)");
    spark.sql(
        "CREATE OR REPLACE TEMP VIEW joined AS SELECT *, (SELECT transform(sort_array(collect_list((id, v))), r -> r.v) FROM w) AS m FROM t");
    assertAgree(
        spark,
        "joined",
        "one_hot_matmul(x, (SELECT * FROM w))",
        "if(x IS NULL, NULL, transform(sequence(0, 3), j -> aggregate(zip_with(one_hot(x, 8), m, (h, row) -> h * row[j]), 0f, (a, b) -> float(a + b))))");
    spark.sql(
        "CREATE OR REPLACE TEMP VIEW sums AS SELECT one_hot_scatter_add(x, array(id, y, NULL), 8) AS ours, collect_list((one_hot(x, 8) AS h, array(id, y, 0) AS v)) AS rows FROM t GROUP BY s");
    assertAgree(
        spark,
        "sums",
        "ours",
        "transform(sequence(0, 7), i -> transform(sequence(0, 2), j -> aggregate(rows, 0d, (a, r) -> a + coalesce(r.h[i], 0) * r.v[j])))");
  }

  private static long shuffledBytes(int depth) {
    SparkSession spark = TestSpark.session("spark.sql.autoBroadcastJoinThreshold", -1);
    Dataset<Row> query =
        spark.sql(
            ("SELECT sum(one_cold(h)), count_if(h[3] = 1), max(size(h)) FROM (SELECT id, one_hot(id %% 10, %d) AS h FROM range(20000) DISTRIBUTE BY id %% 7) a"
                    + " LEFT JOIN range(9) b ON a.id = b.id WHERE h IS NOT NULL")
                .formatted(depth));
    assertThat(TestSpark.lines(query)).containsExactly("90000\t2000\t" + depth);
    return TestSpark.metric(query, "dataSize");
  }

  /** Dense, the second query would move 2.4 TB. */
  @Test
  @Timeout(60)
  void bytesShuffledDoNotGrowWithDepth() {
    assertThat(shuffledBytes(30_000_000)).isEqualTo(shuffledBytes(10)).isPositive();
  }

  @Test
  void aDenseColumnComesBackAfterJoinsSortsAndGrouping() {
    SparkSession spark = TestSpark.session();
    spark.sql(
        "CREATE TEMP VIEW h AS SELECT id, one_hot(id % 2, (SELECT id FROM range(2))) AS h FROM range(3)");
    assertThat(
            TestSpark.lines(
                spark.sql("SELECT h FROM range(2, 4) r LEFT JOIN h ON r.id = h.id ORDER BY r.id")))
        .containsExactly("[1.0,0.0]", "NULL");
    assertThat(TestSpark.sorted(spark.sql("SELECT h, count(*) FROM h GROUP BY h")))
        .containsExactly("[0.0,1.0]\t1", "[1.0,0.0]\t2");
    assertThat(TestSpark.lines(spark.sql("SELECT id FROM h ORDER BY h, id LIMIT 2")))
        .containsExactly("1", "0");
    assertThat(TestSpark.lines(spark.sql("SELECT count(*) FROM h a JOIN h b ON a.h = b.h")))
        .containsExactly("5");
    assertThat(
            TestSpark.messages(
                catchThrowable(
                    () -> spark.sql("SELECT size(one_hot(id, 2)) FROM range(3)").collect())))
        .contains("but got 2L");
    assertThat(TestSpark.messages(catchThrowable(() -> spark.sql("SELECT h[id] FROM h").collect())))
        .contains("INVALID_ARRAY_INDEX");
  }

  /** Not in the golden file, which must run on GPU hosts that lack MLlib's linear algebra. */
  @Test
  void vectorsOfADepthAreSparse() {
    String sql = "SELECT one_hot(1, 3, format => 'vector'), one_hot(9, 3, 'zeros', 'vector')";
    assertThat(TestSpark.session().sql(sql).head().mkString(" "))
        .isEqualTo("(3,[1],[1.0]) (3,[],[])");
  }

  @Test
  void vectorsEqualSparkMlsAndTrainAModel() {
    SparkSession spark = TestSpark.session();
    Dataset<Row> rows =
        spark
            .range(200)
            .selectExpr("'c' || pmod(hash(id), 12) AS city")
            .selectExpr("city", "double(city < 'c4') AS label");
    Dataset<Row> indexed =
        new StringIndexer()
            .setInputCol("city")
            .setOutputCol("i")
            .setStringOrderType("alphabetAsc")
            .fit(rows)
            .transform(rows);
    Dataset<Row> both =
        new OneHotEncoder()
            .setInputCol("i")
            .setOutputCol("theirs")
            .setDropLast(false)
            .fit(indexed)
            .transform(indexed)
            .withColumn(
                "features",
                GpuFn.oneHot(
                    functions.col("city"),
                    rows.select(GpuFn.oneHotLabels(functions.col("city"))),
                    new OneHotOptions().format(OneHotOptions.Format.VECTOR)));
    both.select("features", "theirs")
        .collectAsList()
        .forEach(row -> assertThat(row.get(0)).isEqualTo(row.get(1)));
    assertThat(
            new LogisticRegression()
                .setMaxIter(5)
                .fit(both)
                .transform(both)
                .where("prediction != label")
                .count())
        .isZero();
  }
}
