package io.gpufn.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;

/** The benchmarks' inputs, generated as Parquet on first use and kept for later runs. */
final class Tables {
  private static final Pattern SIZE = Pattern.compile("\\{(\\d+)}");
  private static final String ARRAYS =
      "SELECT id, transform(sequence(1, %d), i -> %s) AS xs FROM range({20000})";
  private static final String UNIT = "pmod(xxhash64(id, i), 1000003) / 1000003";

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

  Tables(Path folder, double scale) {
    this.folder = folder.resolve("scale-" + scale);
    this.scale = scale;
  }

  /** The query with its sizes scaled, after defining a view for each table that it names. */
  String prepare(SparkSession spark, String sql) {
    DEFINITIONS.forEach(
        (name, definition) -> {
          if (Pattern.compile("\\b" + name + "\\b").matcher(sql).find()) {
            Path path = folder.resolve(name);
            if (!Files.exists(path.resolve("_SUCCESS"))) {
              spark.sql(scaled(definition)).write().mode("overwrite").parquet(path.toString());
            }
            spark.read().parquet(path.toString()).createOrReplaceTempView(name);
          }
        });
    return scaled(sql);
  }

  private String scaled(String sql) {
    return SIZE.matcher(sql)
        .replaceAll(
            size -> Long.toString(Math.max(1, Math.round(Long.parseLong(size.group(1)) * scale))));
  }
}
