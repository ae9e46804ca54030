package io.gpufn.benchmarks.query;

import io.gpufn.benchmarks.runner.Job;
import io.gpufn.benchmarks.runner.Job.Input;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/** The benchmarks' inputs, generated as Parquet on first use and kept for later runs. */
final class Tables {
  private static final Pattern SIZE = Pattern.compile("\\{(\\d+)}");
  private static final String ARRAYS =
      "SELECT id, transform(sequence(1, %d), i -> %s) AS xs FROM range({20000})";
  private static final String UNIT = "pmod(xxhash64(id, i), 1000003) / 1000003";

  private static final String NUMBERS =
      "transform(sequence(1, %s), i -> int(pmod(xxhash64(id, i), 999)) + 1)";
  private static final String MIXED =
      """
      SELECT id, int(n) AS i, n / 7 AS d, cast(n / 100 AS DECIMAL(12, 2)) AS money, cast(n * 1e15BD AS DECIMAL(30, 0)) AS wide,
        timestamp_seconds(n * 61) AS time, 't' || n AS text, unhex(md5(string(n))) AS bytes, (int(n %% 1000) AS a, n AS b) AS pair,
        if(n %% 3 = 0, NULL, n) AS holes, if(id %% 5 = 0, n, 7) AS skewed
      FROM (SELECT id, pmod(xxhash64(id, %d), {4000000}) AS n FROM range({%d}))
      """;

  /** Each size in braces is multiplied by the run's scale. */
  private static final Map<String, String> DEFINITIONS =
      Map.ofEntries(
          Map.entry("long_set", "SELECT xxhash64(id) AS k FROM range({5000000})"),
          Map.entry(
              "long_probes",
              "SELECT xxhash64(pmod(xxhash64(id, 1), {20000000})) AS k FROM range({50000000})"),
          Map.entry(
              "dense_probes", "SELECT pmod(xxhash64(id), {20000000}) AS k FROM range({50000000})"),
          Map.entry(
              "text_set",
              "SELECT 'user-' || lpad(hex(xxhash64(id)), 16, '0') AS k FROM range({2000000})"),
          Map.entry(
              "text_probes",
              "SELECT 'user-' || lpad(hex(xxhash64(pmod(xxhash64(id, 1), {8000000}))), 16, '0') AS k FROM range({10000000})"),
          Map.entry(
              "embeddings",
              "SELECT id, transform(sequence(1, 32), i -> float("
                  + UNIT
                  + ")) AS vector FROM range({100000})"),
          Map.entry("mixed", MIXED.formatted(1, 5_000_000)),
          Map.entry("mixed_set", MIXED.formatted(2, 500_000)),
          Map.entry("tiny", "SELECT id, " + NUMBERS.formatted(4) + " AS ns FROM range({1000000})"),
          Map.entry(
              "ragged",
              "SELECT *, transform(ns, n -> 'w' || n) AS words, transform(ns, n -> nullif(n % 4, 0)) AS holes,"
                  + " cast(ns AS ARRAY<DECIMAL(12, 2)>) AS prices FROM (SELECT id, "
                  + NUMBERS.formatted("int(pow(1.05, id % 100))")
                  + " AS ns FROM range({50000}))"),
          Map.entry(
              "documents",
              "SELECT id, concat_ws('', transform(sequence(1, 30), i -> md5(string(id * 30 + i)))) AS body FROM range({100000})"),
          Map.entry("short_arrays", ARRAYS.formatted(256, UNIT)),
          Map.entry("long_arrays", ARRAYS.formatted(4096, "float(" + UNIT + ")")),
          Map.entry(
              "classes",
              "SELECT id, int(pmod(xxhash64(id), 100)) AS c, 'label' || pmod(xxhash64(id), 1000) AS label FROM range({2000000})"),
          Map.entry(
              "events",
              "SELECT xxhash64(id) AS ts, int(pmod(xxhash64(id, 1), 1000)) AS g, pmod(xxhash64(id, 2), 1000) AS x FROM range({10000000})"),
          Map.entry(
              "scored",
              "SELECT id, int(pmod(xxhash64(id, 1), 1000)) AS g, xxhash64(id) / 1e19 AS score FROM range({50000000})"));

  private final Path folder;
  private final double scale;

  private final Input input;

  Tables(Path folder, double scale, Input input) {
    this.input = input;
    this.folder = folder.resolve("scale-" + scale);
    this.scale = scale;
  }

  /** The query with its sizes scaled, after {@code spark} has written any table that it lacks. */
  Job job(SparkSession spark, Workload.Query query, String digest) {
    Map<String, String> named = new HashMap<>();
    DEFINITIONS.forEach((name, definition) -> {
      if (Pattern.compile("\\b" + name + "\\b").matcher(query.sql()).find()) {
        Path path = folder.resolve(name);
        if (!Files.exists(path.resolve("_SUCCESS"))) {
          spark.sql(scaled(definition)).write().mode("overwrite").parquet(path.toString());
        }
        named.put(name, path.toString());
      }
    });
    return new Job(scaled(query.sql()), query.before(), named, input, digest);
  }

  private String scaled(String sql) {
    return SIZE.matcher(sql)
        .replaceAll(
            size -> Long.toString(Math.max(1, Math.round(Long.parseLong(size.group(1)) * scale))));
  }
}
