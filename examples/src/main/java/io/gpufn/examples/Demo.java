package io.gpufn.examples;

import static org.apache.spark.sql.functions.col;

import io.gpufn.GpuFnExtensions;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/**
 * Runs the five functions beside built-in SQL, checks that they agree, and prints the times.
 *
 * <p>Arguments, all optional: a Parquet file or folder, its column of keys, its column of numbers.
 */
public final class Demo {
  private static final List<Comparison> COMPARISONS =
      List.of(
          new Comparison(
              "in_static_lut: rows whose key is in a set",
              "SELECT * FROM data WHERE in_static_lut(key, (SELECT key FROM allowed))",
              "SELECT * FROM data WHERE key IN (SELECT key FROM allowed)"),
          new Comparison(
              "one_hot: 20 classes as dense arrays",
              "SELECT one_hot(pmod(hash(key), 20), 20) AS encoded FROM data",
              "SELECT transform(sequence(0, 19), i -> float(i = pmod(hash(key), 20))) FROM data"),
          new Comparison(
              "prefix_scan: a running total that stops at zero",
              "SELECT prefix_scan(xs, floor => 0) AS totals FROM series",
              "SELECT aggregate(xs, cast(array() AS ARRAY<BIGINT>),"
                  + " (ys, x) -> array_append(ys, greatest(coalesce(try_element_at(ys, -1), 0) + x, 0))) FROM series"),
          new Comparison(
              "shuffle_sample: 1,000 distinct numbers below 30 million",
              "SELECT id FROM shuffle_sample(30000000, 1000, 42)",
              "SELECT id FROM range(30000000) ORDER BY rand(42) LIMIT 1000",
              "count(DISTINCT id), min(id) >= 0, max(id) < 30000000"),
          new Comparison(
              "approx_topk: the five largest of each array",
              "SELECT approx_topk(xs, 5).value AS best FROM series",
              "SELECT slice(sort_array(xs, false), 1, 5) FROM series"));

  private Demo() {}

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .appName("gpufn demo")
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .config("spark.sql.shuffle.partitions", 8)
            .getOrCreate();
    try {
      prepare(args.length == 0 ? generated(spark) : fromFile(spark, args));
      for (Comparison comparison : COMPARISONS) {
        // A simulator's times say nothing about a GPU.
        comparison.run(spark, System.getenv("CUDASIM") == null);
      }
      showBackend(spark.sql(COMPARISONS.get(2).ours()).limit(1));
    } finally {
      spark.stop();
    }
  }

  private static void showBackend(Dataset<Row> query) {
    // An adaptive plan is complete only once it has run.
    query.collectAsList();
    System.out.println("\nEXPLAIN shows where a call ran:");
    String plan = query.queryExecution().executedPlan().toString();
    plan.lines().filter(line -> line.contains("backend=")).limit(1).forEach(System.out::println);
  }

  private static Dataset<Row> generated(SparkSession spark) {
    return spark
        .range(3_000_000)
        .selectExpr("xxhash64(id % 2000000) AS key", "pmod(hash(id), 2001) - 1000 AS value");
  }

  private static Dataset<Row> fromFile(SparkSession spark, String[] args) {
    Dataset<Row> file = spark.read().parquet(args[0]);
    Column key =
        column(
            file,
            args,
            1,
            "string or integer",
            List.of(StringType.class, IntegralType.class, NumericType.class));
    Column value = column(file, args, 2, "numeric", List.of(NumericType.class));
    System.out.println("Keys: " + key + ". Numbers, as integers: " + value + ".");
    return file.select(key.as("key"), value.as("value"))
        .selectExpr("key", "try_cast(value AS INT) AS value");
  }

  /** The column that the argument names, or else the first of the most suitable type. */
  private static Column column(
      Dataset<Row> file, String[] args, int argument, String what, List<Class<?>> types) {
    String name =
        argument < args.length
            ? args[argument]
            : types.stream()
                .flatMap(type ->
                    Stream.of(file.schema().fields())
                        .filter(field -> type.isInstance(field.dataType())))
                .map(StructField::name)
                .findFirst()
                .orElseThrow(() ->
                    new IllegalArgumentException(
                        args[0] + " has no " + what + " column: " + file.schema().toDDL()));
    return col("`" + name.replace("`", "``") + "`");
  }

  /** Defines the views: the rows, a quarter of their keys, and their numbers in arrays of 256. */
  private static void prepare(Dataset<Row> rows) {
    SparkSession spark = rows.sparkSession();
    rows.cache().createOrReplaceTempView("data");
    spark.sql("CACHE TABLE allowed AS SELECT DISTINCT key FROM data WHERE pmod(hash(key), 4) = 0");
    spark.sql(
        "CACHE TABLE series AS SELECT collect_list(value) AS xs"
            + " FROM (SELECT value, monotonically_increasing_id() div 256 AS chunk FROM data) GROUP BY chunk");
    System.out.println(rows.count() + " rows.");
  }
}
