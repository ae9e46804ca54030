package io.gpufn.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.testing.OnGpu;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a subclass's checks in each {@link Mode}, with ANSI and adaptive execution on and off. */
public abstract class InEveryMode {
  protected abstract void check(SparkSession spark, boolean ansi) throws Exception;

  @ParameterizedTest(name = "{0}, ANSI {1}, adaptive {2}")
  @CsvSource({
    "DEFAULT, true, true",
    "INTERPRETED, true, false",
    "INTERPRETED, false, true",
    "GENERATED, true, true",
    "GENERATED, false, false"
  })
  void onTheJvm(Mode mode, boolean ansi, boolean adaptive) throws Exception {
    check(mode.session(ansi, adaptive), ansi);
  }

  @OnGpu
  @ParameterizedTest(name = "ANSI and adaptive {0}")
  @ValueSource(booleans = {true, false})
  void onTheGpu(boolean on) throws Exception {
    check(Mode.GPU.session(on, on), on);
  }

  /** Asserts that pairs of expressions, ours then a built-in one, agree on each row of a view. */
  protected static void assertAgree(SparkSession spark, String view, String... pairs) {
    Dataset<Row> both = spark.table(view).selectExpr(pairs);
    List<String> lines = TestSpark.lines(both);
    assertThat(lines).isNotEmpty();
    for (String line : lines) {
      String[] values = line.split("\t", -1);
      for (int i = 0; i < pairs.length; i += 2) {
        assertThat(values[i]).as("%s over %s", pairs[i], view).isEqualTo(values[i + 1]);
      }
    }
  }
}
