package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.testing.TestSpark;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Views and SQL functions that are stored in the catalog, and used by a later session. */
@Tag("smoke")
class PermanentObjectsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SELECT id FROM range(9) WHERE in_static_lut(id, (SELECT id * 4 FROM range(2))) | 0 4",
        "SELECT one_hot(id, 2) AS y FROM range(2) | [0.0,1.0] [1.0,0.0]",
        "SELECT prefix_scan(id) OVER (ORDER BY id) AS y FROM range(4) | 0 1 3 6",
        "SELECT id FROM shuffle_sample(3, 3, 42) | 0 1 2",
        "SELECT count(*) AS y FROM shuffle_sample(TABLE(SELECT * FROM range(9)), 4, 42) | 4",
        "SELECT approx_topk(id, 2).value AS y FROM range(9) | [8,7]"
      })
  void aViewCallsGpufn(String query, String rows) {
    TestSpark.session().sql("CREATE OR REPLACE VIEW stored AS %s".formatted(query));
    SparkSession later = TestSpark.session();
    assertThat(TestSpark.sorted(later.table("stored"))).containsExactly(rows.split(" "));
    later.sql("DROP VIEW stored");
  }

  @Test
  void aSqlFunctionCallsGpufn() {
    TestSpark.session()
        .sql("CREATE FUNCTION totals(xs ARRAY<INT>) RETURNS ARRAY<BIGINT> RETURN prefix_scan(xs)");
    SparkSession later = TestSpark.session();
    assertThat(TestSpark.lines(later.sql("SELECT totals(array(1, 2, 3))")))
        .containsExactly("[1,3,6]");
    later.sql("DROP FUNCTION totals");
  }
}
