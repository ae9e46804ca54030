package io.gpufn;

import io.gpufn.testing.Golden;
import io.gpufn.testing.InEveryMode;
import java.io.IOException;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

@Tag("smoke")
class GoldenSqlTest {
  abstract static class File extends InEveryMode {
    @Override
    protected void check(SparkSession spark, boolean ansi) throws IOException {
      Golden.run(spark, getClass().getSimpleName().toLowerCase(Locale.ROOT), ansi);
    }
  }

  @Nested
  class Lut extends File {}

  @Nested
  class OneHot extends File {}

  @Nested
  class Scan extends File {}

  @Nested
  class Shuffle extends File {}

  @Nested
  class TopK extends File {}
}
