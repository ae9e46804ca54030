package io.gpufn;

import io.gpufn.testing.InEveryMode;
import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;

/** Lookups against Spark's own IN over a list, for every key type, with NULLs on both sides. */
class LookupPropertiesTest extends InEveryMode {
  /** A value of each type from a number n; different numbers often give equal values. */
  static final List<String> KEYS =
      List.of(
          "n % 2 = 0",
          "tinyint(n)",
          "n * 1000000007L",
          "float(CASE n % 9 WHEN 0 THEN 'NaN' WHEN 1 THEN '-0.0' WHEN 2 THEN '0.0' ELSE string(n / 8) END)",
          "double(CASE n % 9 WHEN 0 THEN 'NaN' WHEN 1 THEN '-0.0' WHEN 2 THEN '0.0' ELSE string(n / 7) END)",
          "cast(n / 4 AS decimal(7, 2))",
          "cast(n * 1e25 AS decimal(38, 3))",
          "date_from_unix_date(n)",
          "timestamp_seconds(n * 86399)",
          "cast(timestamp_seconds(n) AS timestamp_ntz)",
          "make_ym_interval(n)",
          "repeat('é' || n, abs(n) % 11)",
          "(if(n % 2 = 0, 'Key', 'kEY') || n div 2) COLLATE UTF8_LCASE",
          "(if(n % 2 = 0, 'é', 'E') || n div 2) COLLATE UNICODE_CI_AI",
          "unhex(hex(n * 257))",
          "named_struct('a', nullif(n % 4, 0), 'b', if(n % 3 = 0, double('-0.0'), 0d), 'c', repeat('x', n % 3))",
          "slice(array(n % 3, NULL, n % 2), 1, abs(n) % 4)");

  private static String path;

  @BeforeAll
  static void writeKeys() {
    path = TestSpark.temporaryFolder().resolve("keys").toString();
    String[] columns =
        IntStream.range(0, KEYS.size())
            .mapToObj(i -> "if(id % 13 = 5, NULL, " + KEYS.get(i) + ") AS k" + i)
            .toArray(String[]::new);
    Dataset<Row> numbers =
        TestSpark.session()
            .range(0, 120, 1, 2)
            .selectExpr("id", "int(pmod(hash(id), 60) - 20) AS n");
    numbers
        .selectExpr(Stream.concat(Stream.of("id"), Stream.of(columns)).toArray(String[]::new))
        .write()
        .parquet(path);
  }

  @Override
  protected void check(SparkSession spark, boolean ansi) {
    spark.conf().set("spark.gpufn.rewrites.enabled", false);
    spark.read().parquet(path).createOrReplaceTempView("t");
    // The first rows hold no NULL; with the sixth they do.
    int rows = ansi ? 5 : 14;
    List<String> pairs = new ArrayList<>();
    for (int i = 0; i < KEYS.size(); i++) {
      String key = KEYS.get(i);
      String members =
          IntStream.range(0, rows)
              .mapToObj(id ->
                  id == 5
                      ? "NULL"
                      : key.replaceAll("\\bn\\b", "int(pmod(hash(" + id + "L), 60) - 20)"))
              .collect(Collectors.joining(", "));
      String list = "k" + i + " IN (" + members + ")";
      // Spark's own answer for a long list of floats depends on how it evaluates it.
      spark.conf().set("spark.sql.optimizer.inSetConversionThreshold", 99);
      pairs.addAll(List.of("in_static_lut(k%d, array(%s))".formatted(i, members), list));
      pairs.addAll(
          List.of(
              "in_static_lut(k%d, (SELECT k%1$d FROM t WHERE id < %d))".formatted(i, rows), list));
    }
    for (int from = 0; from < pairs.size(); from += 16) {
      assertAgree(
          spark,
          "t",
          pairs.subList(from, Math.min(from + 16, pairs.size())).toArray(String[]::new));
    }
    assertAgree(
        spark,
        "t",
        "static_lut_get(k11, (SELECT k11, max(k6) FROM t WHERE id < 40 GROUP BY k11))",
        "(SELECT max(k6) FROM t s WHERE s.id < 40 AND s.k11 = t.k11)",
        "static_lut_get(k15, (SELECT k15, min(k11) FROM t WHERE id < 9 GROUP BY k15))",
        "(SELECT min(k11) FROM t s WHERE s.id < 9 AND s.k15 = t.k15)");
  }
}
