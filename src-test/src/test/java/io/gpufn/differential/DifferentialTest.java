package io.gpufn.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.Outcome;
import io.gpufn.testing.TestSpark;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/**
 * Random jobs give the same {@link Outcome} with gpufn installed as on a session without it. The
 * system properties {@code gpufn.test.jobs} and {@code gpufn.test.seed} make a longer run.
 */
class DifferentialTest {
  private static final int JOBS = Integer.getInteger("gpufn.test.jobs", 100);
  private static final long FIRST_SEED = Long.getLong("gpufn.test.seed", 0);

  /** Adaptive execution takes stages as they finish, so even Spark's own outcome can vary. */
  private static final int ATTEMPTS = 8;

  private final Path folder = TestSpark.temporaryFolder();
  private final Map<String, Integer> tally = new TreeMap<>();

  private void writeTables(SparkSession spark) {
    Dataset<Row> rows =
        spark
            .range(0, 240, 1, 2)
            .selectExpr(
                "id",
                "nullif(int(sqrt(pmod(hash(id), 40))), 3) AS g",
                "nullif(pmod(hash(id, 1), 90L), 17) AS k",
                "nullif('s' || pmod(hash(id, 2), 9), 's4') AS s",
                "array(0d, -0d, double('NaN'), NULL, 1.5d, id / 7)[least(pmod(hash(id, 3), 12), 5)] AS d",
                "if(id % 100 = 99, 5000000000000000000, id) AS x");
    for (String format : List.of("parquet", "orc", "csv", "json")) {
      rows.write().format(format).save(path("in_" + format));
    }
    rows.withColumn("s", functions.expr("if(id % 30 = 0, repeat(s, 10000), NULL)"))
        .write()
        .parquet(path("long_values"));
    rows.withColumn("x", functions.expr("if(id = 200, 'bad', string(x))"))
        .write()
        .csv(path("malformed"));
    rows.selectExpr("*", "id % 4 AS p")
        .coalesce(1)
        .write()
        .partitionBy("p")
        .parquet(path("partitioned"));
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private void nameTables(SparkSession spark) {
    StructType schema = spark.read().parquet(path("in_parquet")).schema();
    Map.of(
            "in_parquet",
            "parquet",
            "in_orc",
            "orc",
            "in_csv",
            "csv",
            "in_json",
            "json",
            "long_values",
            "parquet",
            "malformed",
            "csv")
        .forEach((name, format) ->
            spark
                .read()
                .schema(schema)
                .option("mode", "FAILFAST")
                .format(format)
                .load(path(name))
                .createOrReplaceTempView(name));
    spark
        .read()
        .schema(schema.add("p", DataTypes.LongType))
        .parquet(path("partitioned"))
        .createOrReplaceTempView("partitioned");
    spark.conf().set("spark.gpufn.rewrites.minBytes", 0);
    spark.conf().set("spark.sql.ui.explainMode", "simple");
    // So that partitions this small are coalesced by their sizes.
    spark.conf().set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k");
  }

  @Test
  void randomJobsEndAsWithoutGpufn() {
    SparkSession ours = TestSpark.session();
    SparkSession stock = TestSpark.withoutExtension();
    writeTables(stock);
    List.of(ours, stock).forEach(this::nameTables);
    List<String> differences = new ArrayList<>();
    for (long seed = FIRST_SEED; seed < FIRST_SEED + JOBS && differences.size() < 10; seed++) {
      RandomJob job = new RandomJob(seed);
      Set<String> fired = new HashSet<>();
      Set<Outcome> found = new HashSet<>();
      Set<Outcome> expected = new HashSet<>();
      for (int attempt = 0;
          attempt < ATTEMPTS && Collections.disjoint(found, expected);
          attempt++) {
        found.add(run(ours, job, fired));
        expected.add(run(stock, job, new HashSet<>()));
        tally.merge("repeated", attempt == 1 ? 1 : 0, Integer::sum);
      }
      if (Collections.disjoint(found, expected)) {
        differences.add(
            "Seed %d: %s%n%s%n  gpufn: %s%n  Spark: %s%n"
                .formatted(seed, job, fired, describe(found), describe(expected)));
        IO.println(differences.getLast());
      }
      fired.forEach(name -> tally.merge(name, 1, Integer::sum));
      tally.merge("rewritten", fired.isEmpty() ? 0 : 1, Integer::sum);
      tally.merge("errors", expected.iterator().next().error().isEmpty() ? 0 : 1, Integer::sum);
      if (tally.merge("jobs", 1, Integer::sum) % 500 == 0 || seed == FIRST_SEED + JOBS - 1) {
        IO.println(tally);
      }
    }
    assertThat(differences).isEmpty();
    assertThat(tally.get("errors")).isBetween(1, JOBS / 3);
    for (String operator :
        List.of("GpuFnBuildTable", "GpuFnExchange", "GpuFnWindowScan", "GpuFnSelectBest")) {
      assertThat(tally.getOrDefault(operator, 0)).as(operator).isGreaterThan(JOBS / 20);
    }
  }

  private static String describe(Set<Outcome> outcomes) {
    Outcome one = outcomes.iterator().next();
    return "%s %d rows %s %s caches %d partitions %d"
        .formatted(
            one.error(),
            one.rows().size(),
            StringUtils.abbreviate(one.rows().toString(), 300),
            one.observed(),
            one.cacheScans(),
            one.partitionsRead());
  }

  private Outcome run(SparkSession spark, RandomJob job, Set<String> fired) {
    SparkSession.setActiveSession(spark);
    job.settings.forEach((key, value) -> spark.conf().set(key, value.toString()));
    for (RandomJob.View view : job.views) {
      Dataset<Row> rows = spark.sql(view.sql());
      (view.isCached() ? rows.cache() : rows.observe(view.name(), functions.expr("count(*)")))
          .createOrReplaceTempView(view.name());
    }
    try {
      if (job.ending == RandomJob.Ending.WRITE || job.ending == RandomJob.Ending.OVERWRITE) {
        return write(spark, job);
      }
      Dataset<Row> query = spark.sql(job.sql);
      Outcome outcome = Outcome.of(query, job.ending == RandomJob.Ending.COLLECT_IN_ORDER);
      fired.addAll(Outcome.rewritesIn(query));
      return outcome;
    } finally {
      spark.catalog().clearCache();
    }
  }

  /** The rows of each file that a write leaves, in their order. */
  private Outcome write(SparkSession spark, RandomJob job) {
    Path target = TestSpark.temporaryFolder();
    try {
      if (job.ending == RandomJob.Ending.WRITE) {
        spark.sql(job.sql).write().mode("overwrite").json(target.toString());
      } else {
        FileUtils.copyDirectory(
            new File(path("in_json")),
            target.toFile(),
            file -> file.getName().startsWith("part-00000"));
        spark
            .read()
            .schema(spark.table("in_json").schema())
            .json(target.toString())
            .createOrReplaceTempView("target");
        spark.sql(job.sql);
      }
      try (Stream<Path> files = Files.list(target)) {
        return Outcome.ofRows(
            files
                .filter(file -> file.getFileName().toString().startsWith("part-"))
                .sorted()
                .map(file -> Failable.call(() -> Files.readString(file)))
                .toList());
      }
    } catch (Exception e) {
      return Outcome.ofError(e);
    } finally {
      FileUtils.deleteQuietly(target.toFile());
    }
  }
}
