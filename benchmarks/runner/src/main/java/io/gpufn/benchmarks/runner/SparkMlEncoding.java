package io.gpufn.benchmarks.runner;

import org.apache.spark.ml.feature.OneHotEncoder;
import org.apache.spark.ml.feature.StringIndexer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Spark ML's way to one-hot encode, which has no SQL form. */
public record SparkMlEncoding() implements Job.Preparation {
  /** Fits to the view {@code classes}, and names the encoded rows {@code encoded_by_ml}. */
  @Override
  public void run(SparkSession spark) {
    Dataset<Row> rows = spark.table("classes");
    Dataset<Row> indexed =
        new StringIndexer()
            .setInputCol("label")
            .setOutputCol("index")
            .setStringOrderType("alphabetAsc")
            .fit(rows)
            .transform(rows);
    new OneHotEncoder()
        .setInputCol("index")
        .setOutputCol("v")
        .setDropLast(false)
        .fit(indexed)
        .transform(indexed)
        .createOrReplaceTempView("encoded_by_ml");
  }
}
