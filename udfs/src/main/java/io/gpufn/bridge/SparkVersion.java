package io.gpufn.bridge;

import java.util.ResourceBundle;

/** Catalyst's classes change from one Spark line to the next, so each jar runs on one line. */
public final class SparkVersion {
  private SparkVersion() {}

  /** Refuses any other line, which would fail later with an error that names no cause. */
  public static void requireMatch() {
    String running =
        org.apache.spark.package$.MODULE$.SPARK_VERSION().replaceFirst("^(\\d+\\.\\d+).*", "$1");
    String built = ResourceBundle.getBundle("io.gpufn.bridge.build").getString("spark");
    if (!built.equals(running)) {
      throw new IllegalStateException(
          "This gpufn jar is for Spark %s, but this is Spark %s. It needs gpufn-spark-%2$s_2.13."
              .formatted(built, running));
    }
  }
}
