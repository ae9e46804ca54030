package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Lookups beside Spark's file sources: pruning keeps every match, and a write keeps its input. */
class LookupLosesNothingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "orc | TIMESTAMP'2024-05-01 10:00:00.123456' | TIMESTAMP | NULL",
        "parquet | TIMESTAMP'2024-05-01 10:00:00.123456' | TIMESTAMP | NULL",
        "parquet | cast(1.25 AS DECIMAL(7, 2)) | DECIMAL(14, 2) | 30000000.00",
        "parquet | 7 | BIGINT | 30000000000",
        "parquet | string(X'5AFC') | STRING | NULL",
        "orc | string(X'5AFC') | STRING | NULL",
        "orc | string(X'F09F9880') | STRING | string(X'EFBCA1')",
        "orc | DATE'1582-10-04' | DATE | DATE'1000-01-01'"
      })
  void pruningKeepsEveryMatch(String format, String value, String readAs, String otherMember) {
    SparkSession spark = TestSpark.session();
    String path = TestSpark.temporaryFolder().resolve("t").toString();
    spark.range(0, 20_000, 1, 1).selectExpr(value + " AS k").write().format(format).save(path);
    spark.read().schema("k " + readAs).format(format).load(path).createOrReplaceTempView("t");
    String members = "array(cast(%s AS %s), %s)".formatted(value, readAs, otherMember);
    for (String set : new String[] {members, "(SELECT explode(" + members + "))"}) {
      assertThat(spark.sql("SELECT * FROM t WHERE in_static_lut(k, " + set + ")").count())
          .as(set)
          .isEqualTo(20_000);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTableIsOverwrittenByAQueryThatLooksItUp(boolean adaptive) {
    SparkSession spark = TestSpark.session("spark.sql.adaptive.enabled", adaptive);
    String overwrite =
        "INSERT OVERWRITE seen SELECT id FROM range(5000)"
            + " WHERE NOT in_static_lut(xxhash64(id), (SELECT xxhash64(id) FROM seen))";
    spark.sql("CREATE TABLE seen USING parquet AS SELECT id FROM range(1000)");
    try {
      spark.sql(overwrite);
      assertThat(spark.table("seen").count()).isEqualTo(4000);

      spark.conf().set("spark.gpufn.lut.maxBroadcastBytes", "1k");
      spark.sql(overwrite);
      assertThat(spark.table("seen").count()).isEqualTo(1000);
    } finally {
      spark.sql("DROP TABLE seen");
    }
  }
}
