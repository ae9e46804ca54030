package io.gpufn.examples;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.collect_set;
import static org.apache.spark.sql.functions.lag;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max_by;
import static org.apache.spark.sql.functions.pow;

import io.gpufn.GpuFn;
import io.gpufn.GpuFnExtensions;
import io.gpufn.OneHotOptions;
import io.gpufn.SampleOptions;
import io.gpufn.ScanOptions;
import io.gpufn.TopKOptions;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/**
 * Prepares a recommender's training set with all five functions.
 *
 * <p>Arguments: a folder to write to. The input is generated.
 */
public final class TrainingSet {
  public static final int ITEMS = 50;
  public static final double DAILY_DECAY = 0.9;

  private TrainingSet() {}

  /**
   * The training set, and the country labels that it was encoded with.
   *
   * @param labels one array, to be stored with the model so that scoring encodes alike
   */
  public record Result(Dataset<Row> users, Dataset<Row> labels) {}

  /**
   * One row per allowed user.
   *
   * @param events (user, country, day, item, rating), with at most one row per user and day
   * @param allowed the users who agreed to be trained on
   */
  public static Result build(Dataset<Row> events, Dataset<?> allowed) {
    Dataset<Row> kept = events.where(GpuFn.inStaticLut(col("user"), allowed));

    WindowSpec history = Window.partitionBy("user").orderBy("day");
    Column decay = pow(lit(DAILY_DECAY), col("day").minus(lag("day", 1).over(history)));
    Dataset<Row> active =
        kept.withColumn(
            "activity", GpuFn.prefixScan(lit(1.0), new ScanOptions().weight(decay)).over(history));

    Dataset<Row> labels = kept.select(GpuFn.oneHotLabels(col("country")));
    Dataset<Row> users =
        active
            .groupBy("user", "country")
            .agg(
                max_by(col("activity"), col("day")).as("activity"),
                collect_set("item").as("seen"),
                GpuFn.approxTopK(col("rating"), 3, new TopKOptions().payload(col("item")))
                    .getField("payload")
                    .as("favourites"))
            .select(
                col("user"),
                GpuFn.oneHot(col("country"), labels, new OneHotOptions()).as("country"),
                col("activity"),
                col("favourites"),
                GpuFn.shuffleSample(
                        lit(ITEMS),
                        4,
                        new SampleOptions().seed(42).key(col("user")).exclude(col("seen")))
                    .as("negatives"));
    return new Result(users, labels);
  }

  /** Twenty days on which each of 100 users rated an item, with gaps between the days. */
  public static Dataset<Row> generatedEvents(SparkSession spark) {
    return spark
        .range(2000)
        .selectExpr(
            "id % 100 AS user",
            "element_at(array('FR', 'BR', 'JP'), int(id % 100 % 3) + 1) AS country",
            "id div 100 * 3 + pmod(hash(id), 3) AS day",
            "pmod(hash(id, 1), " + ITEMS + ") AS item",
            "pmod(hash(id, 2), 50) / 10 AS rating");
  }

  public static void main(String[] args) {
    SparkSession spark =
        SparkSession.builder()
            .appName("gpufn training set")
            .config("spark.sql.extensions", GpuFnExtensions.class.getName())
            .getOrCreate();
    Result result = build(generatedEvents(spark), spark.range(0, 100, 2));
    result.users().show(5, false);
    if (args.length > 0) {
      result.users().write().parquet(args[0] + "/users");
      result.labels().toDF("labels").write().parquet(args[0] + "/labels");
    }
    spark.stop();
  }
}
