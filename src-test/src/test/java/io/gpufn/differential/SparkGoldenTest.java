package io.gpufn.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpufn.testing.Outcome;
import io.gpufn.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * Spark's own SQL test inputs for subqueries, joins and windows give the same {@link Outcome} with
 * the rewrites as without. {@code gpufn.test.sparkTests} names the unpacked tests jar of spark-sql.
 */
@EnabledIfSystemProperty(named = "gpufn.test.sparkTests", matches = ".+")
class SparkGoldenTest {
  private static final String REWRITES = "spark.gpufn.rewrites.enabled";
  private static final Pattern QUERY =
      Pattern.compile("(?is)\\s*(select|with|from|table|values|\\().*");
  private static final Pattern TOPICS = Pattern.compile("subquery|join|window");
  private static final Pattern NEEDS_SPARKS_SUITE = Pattern.compile("udf|udaf|udtf");

  private final Path root = Path.of(System.getProperty("gpufn.test.sparkTests"));
  private final Path inputs = root.resolve("sql-tests/inputs");
  private final Map<String, Integer> tally = new TreeMap<>();
  private final List<String> differences = new ArrayList<>();

  @Test
  void eachQueryEndsAsWithoutTheRewrites() throws IOException {
    try (Stream<Path> all = Files.walk(inputs)) {
      for (Path file : all.filter(Files::isRegularFile).sorted().toList()) {
        String name = inputs.relativize(file).toString();
        if (name.endsWith(".sql")
            && TOPICS.matcher(name).find()
            && !NEEDS_SPARKS_SUITE.matcher(name).find()) {
          run(file);
          IO.println(name + " " + tally);
        }
      }
    }
    assertThat(differences).isEmpty();
    assertThat(tally.get("rewritten")).isPositive();
  }

  private void run(Path file) throws IOException {
    SparkSession spark =
        TestSpark.session(
            "spark.gpufn.rewrites.minBytes",
            0,
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
    String database = "golden" + tally.merge("files", 1, Integer::sum);
    spark.sql("CREATE DATABASE " + database);
    spark.sql("USE " + database);
    nameSharedTables(spark);
    for (String sql : statements(file)) {
      if (QUERY.matcher(sql).matches()) {
        compare(spark, file, sql);
      } else {
        // Some statements are meant to fail.
        tally.merge(
            "failed statements",
            catchThrowable(() -> spark.sql(sql)) == null ? 0 : 1,
            Integer::sum);
      }
    }
    spark.sql("DROP DATABASE " + database + " CASCADE");
  }

  private void nameSharedTables(SparkSession spark) {
    spark.sql(
        "CREATE TEMP VIEW testdata AS SELECT int(id) AS key, string(id) AS value FROM range(1, 101)");
    String columns =
        "unique1 INT, unique2 INT, two INT, four INT, ten INT, twenty INT, hundred INT, thousand INT,"
            + " twothousand INT, fivethous INT, tenthous INT, odd INT, even INT, stringu1 STRING, stringu2 STRING, string4 STRING";
    Map.of("onek", "onek", "tenk1", "tenk")
        .forEach((name, data) ->
            spark
                .read()
                .schema(columns)
                .option("sep", "\t")
                .csv(root.resolve("test-data/postgresql/" + data + ".data").toString())
                .createOrReplaceTempView(name));
  }

  private List<String> statements(Path file) throws IOException {
    List<String> statements = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (String line : Files.readAllLines(file)) {
      if (line.startsWith("--IMPORT ")) {
        statements.addAll(statements(inputs.resolve(line.substring("--IMPORT ".length()).strip())));
      } else if (line.startsWith("--SET ")) {
        statements.add(line.substring(2));
      } else if (!line.strip().startsWith("--")) {
        text.append(line).append('\n');
      }
    }
    Stream.of(text.toString().split("(?<!\\\\);"))
        .filter(sql -> !sql.isBlank())
        .forEach(statements::add);
    return statements;
  }

  private void compare(SparkSession spark, Path file, String sql) {
    Dataset<Row> query;
    try {
      query = spark.sql(sql);
      query.queryExecution().optimizedPlan();
    } catch (Exception e) {
      tally.merge("refused before planning", 1, Integer::sum);
      return;
    }
    tally.merge("queries", 1, Integer::sum);
    Outcome found = Outcome.of(query, false);
    // A plan with none of our operators is Spark's own.
    if (found.error().isEmpty() && Outcome.rewritesIn(query).isEmpty()) {
      return;
    }
    tally.merge(found.error().isEmpty() ? "rewritten" : "errors", 1, Integer::sum);
    spark.conf().set(REWRITES, false);
    Outcome expected = Outcome.of(spark.sql(sql), false);
    spark.conf().set(REWRITES, true);
    if (!found.equals(expected)) {
      differences.add(
          "%s: %s%n  gpufn: %s%n  Spark: %s".formatted(file.getFileName(), sql, found, expected));
      IO.println(differences.getLast());
    }
  }
}
