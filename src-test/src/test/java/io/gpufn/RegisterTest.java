package io.gpufn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.testing.Golden;
import io.gpufn.testing.TestSpark;
import java.io.IOException;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@link GpuFn#register} on a session that started without the extension. */
class RegisterTest {
  private final SparkSession spark = TestSpark.withoutExtension();

  @Test
  @Tag("smoke")
  void registeringTwiceIsHarmless() {
    assertThatThrownBy(() -> spark.sql("SELECT prefix_scan(array(1, 2, 3))"))
        .hasMessageContaining("UNRESOLVED_ROUTINE");
    GpuFn.register(spark);
    GpuFn.register(spark);
    assertThat(TestSpark.lines(spark.sql("SELECT prefix_scan(array(1, 2, 3))")))
        .containsExactly("[1,3,6]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lut", "onehot", "scan", "shuffle", "topk"})
  void theGoldenFilesPass(String name) throws IOException {
    GpuFn.register(spark);
    spark.conf().set("spark.sql.ansi.enabled", true);
    Golden.run(spark, name, true);
  }

  @Test
  void theGpuBackendNamesTheExtension() {
    GpuFn.register(spark);
    spark.conf().set("spark.gpufn.backend", "gpu");
    assertThatThrownBy(() -> spark.sql("SELECT prefix_scan(array(1))").collect())
        .hasMessageContaining("spark.sql.extensions");
  }

  /** Spark refuses these before any of our code runs, so {@code register} warns of them. */
  @Test
  void theFormsThatNeedTheExtensionAreRefusedByName() {
    GpuFn.register(spark);
    assertThatThrownBy(
            () -> spark.sql("SELECT filter(array(1), x -> in_static_lut(x, (SELECT 1)))"))
        .hasMessageContaining(
            "Subquery expressions are not supported within higher-order functions");
    assertThatThrownBy(() ->
            spark.sql("SELECT prefix_scan(array(id), 'fill') OVER (ORDER BY id) FROM range(1)"))
        .hasMessageContainingAll(
            "prefix_scan(array(id), fill)", "not supported within a window function");
  }
}
