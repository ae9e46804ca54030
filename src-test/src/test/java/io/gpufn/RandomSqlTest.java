package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/**
 * Seeded random built-in SQL gives the same rows, types and errors with and without the extension.
 */
class RandomSqlTest {
  private static final int QUERIES = Integer.getInteger("gpufn.test.queries", 120);
  private static final long SEED = Long.getLong("gpufn.test.seed", 1);

  /** A word in braces becomes one of its alternatives, which are separated by bars. */
  private static final Map<String, String> GRAMMAR =
      Map.ofEntries(
          Map.entry(
              "query",
              "SELECT id, {test} FROM {table} a|SELECT id FROM {table} a WHERE {test}|SELECT g, count_if({list}) FROM {table} GROUP BY g"
                  + "|SELECT id FROM {table} a WHERE {plain} {and} {test}|SELECT a.id FROM {table} a {join} JOIN {table} b ON {on}"
                  + "|SELECT id, {running} OVER ({groups} ORDER BY {order}, id {frame}) FROM {table}"
                  + "|SELECT id, {exact} OVER w, {exact} OVER w FROM {table} WINDOW w AS ({groups} ORDER BY {order})"
                  + "|SELECT id, r FROM (SELECT *, row_number() OVER (PARTITION BY {value} ORDER BY {order}, id) AS r FROM {table}) WHERE {rank}"
                  + "|SELECT id, slice(sort_array({array}, {boolean}), {start}, {small}) FROM {table}"),
          Map.entry(
              "table",
              "t|t|(SELECT * FROM t WHERE {plain})|(SELECT * FROM t WHERE id < 0 OR g > 90)|(SELECT * FROM t UNION ALL SELECT * FROM u)"),
          Map.entry(
              "test",
              "{list}|{integer} {in} (SELECT {integer} FROM {table})|s {in} (SELECT s FROM {table})|d {in} (SELECT {number} FROM {table})"
                  + "|{exists} (SELECT 1 FROM {table} b WHERE {on})|(g, n) {in} (SELECT g, n FROM {table})"),
          Map.entry(
              "list",
              "{number} {in} (1, 2, 3, 5, 8, 13, 21, -1, -2, -3, {constant})|s {in} ('', '1', '2', '3', 'a', 'b', 'c', 'd', 'e', 'f', string({constant}))"),
          Map.entry(
              "on",
              "a.n = b.n|a.g = b.n|b.s = a.s AND a.g = b.g|a.d = b.d|a.m = b.m|a.day = b.day|a.n + 1 = b.n|a.xs = b.xs"),
          Map.entry("plain", "id % {small} = 0|n > {constant}|s IS NOT NULL|g < 3|d >= 0"),
          Map.entry(
              "running",
              "{exact}|sum(d)|sum(float(d))|last({value}, true)|row_number()|min(d)|avg(n)"),
          Map.entry(
              "exact",
              "sum({integer})|sum(m)|count({value})|count(*)|min({integer})|max(s)|max(day)|try_sum(big)|sum(big)"),
          Map.entry("groups", "|PARTITION BY g|PARTITION BY {value}|PARTITION BY g, s"),
          Map.entry(
              "order", "{value}|{value} DESC|{value} NULLS LAST|{value} DESC NULLS FIRST, {value}"),
          Map.entry("frame", "||ROWS UNBOUNDED PRECEDING"),
          Map.entry("rank", "r <= {small}|r < {small}|r = {small}|{small} >= r AND id % 2 = 0"),
          Map.entry(
              "array",
              "xs|array(n, g, id)|array(d, -d, 0d)|array(m, m * 2)|transform(xs, x -> x / 2)"),
          Map.entry("value", "{number}|s|day|xs"),
          Map.entry("number", "{integer}|d|m"),
          Map.entry("integer", "n|n|g|id|big|n + g|10 div g|tinyint(g)"),
          Map.entry("constant", "0|7|-9|NULL|3000000000|2.5"),
          Map.entry("small", "1|2|3|9"),
          Map.entry("start", "1|1|1|2"),
          Map.entry("in", "IN|NOT IN"),
          Map.entry("exists", "EXISTS|NOT EXISTS"),
          Map.entry("join", "SEMI|ANTI"),
          Map.entry("and", "AND|OR"),
          Map.entry("boolean", "true|false"));

  private static final Pattern WORD = Pattern.compile("\\{(\\w+)}");
  private static final Pattern CONDITION = Pattern.compile("\\[([A-Z_]+)[.\\]]");

  private final Random random = new Random(SEED);

  private String expand(String text) {
    return WORD.matcher(text)
        .replaceAll(word -> {
          String[] choices = GRAMMAR.get(word.group(1)).split("\\|", -1);
          return Matcher.quoteReplacement(expand(choices[random.nextInt(choices.length)]));
        });
  }

  private static void defineTables(SparkSession spark, String path) {
    spark.conf().set("spark.gpufn.rewrites.minBytes", 0);
    spark.read().parquet(path).createOrReplaceTempView("t");
    spark
        .sql("SELECT id + 1000 AS id, g, n, s, d, m, day, big, xs FROM t")
        .createOrReplaceTempView("u");
  }

  private static List<String> outcome(SparkSession spark, String sql, List<String> plans) {
    SparkSession.setActiveSession(spark);
    try {
      Dataset<Row> query = spark.sql(sql);
      List<String> rows = new ArrayList<>(TestSpark.sorted(query));
      rows.add(query.schema().toDDL());
      plans.add(TestSpark.plan(query));
      return rows;
    } catch (Exception e) {
      Matcher condition = CONDITION.matcher(TestSpark.messages(e));
      return List.of("error " + (condition.find() ? condition.group(1) : e));
    }
  }

  @Test
  void theExtensionChangesNoOutcome() {
    SparkSession ours = TestSpark.session();
    SparkSession plain = TestSpark.withoutExtension();
    String path = TestSpark.temporaryFolder().resolve("t").toString();
    ours.range(0, 240, 1, 2)
        .selectExpr("id", "pmod(hash(id), 5) AS g", "nullif(pmod(hash(id, 1), 30) - 9, 4) AS n")
        .selectExpr(
            "*",
            "string(nullif(n, 2)) AS s",
            "CASE n WHEN 1 THEN double('NaN') WHEN 2 THEN double('-0.0') ELSE n / 4 END AS d",
            "cast(n / 2 AS DECIMAL(9, 1)) AS m",
            "DATE'2020-01-01' + n AS day",
            "if(id % 60 = 7, 4611686018427387904, id) AS big",
            "if(g = 4, NULL, slice(array(n, 3, NULL, -n), 1, g)) AS xs")
        .write()
        .parquet(path);
    defineTables(ours, path);
    defineTables(plain, path);
    List<String> plans = new ArrayList<>();
    SoftAssertions softly = new SoftAssertions();
    for (int query = 0; query < QUERIES; query++) {
      String sql = expand("{query}");
      boolean ansi = random.nextBoolean();
      Stream.of(ours, plain).forEach(spark -> spark.conf().set("spark.sql.ansi.enabled", ansi));
      softly
          .assertThat(outcome(ours, sql, plans))
          .as("ANSI %s: %s", ansi, sql)
          .isEqualTo(outcome(plain, sql, new ArrayList<>()));
    }
    softly.assertAll();
    assertThat(plans).filteredOn(plan -> plan.contains("GpuFn")).hasSizeGreaterThan(QUERIES / 3);
  }
}
