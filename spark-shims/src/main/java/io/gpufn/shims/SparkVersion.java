package io.gpufn.shims;

import java.util.ResourceBundle;

/** Catalyst's classes change from one Spark line to the next, so each jar runs on one line. */
public final class SparkVersion {
  private SparkVersion() {}

  /** Refuses any other line, which would fail later with an error that names no cause. */
  public static void requireMatch() {
    String spark = line(org.apache.spark.package$.MODULE$.SPARK_VERSION());
    String scalaLine = line(scala.util.Properties.versionNumberString());
    ResourceBundle build = ResourceBundle.getBundle("io.gpufn.shims.build");
    if (!build.getString("spark").equals(spark) || !build.getString("scala").equals(scalaLine)) {
      throw new IllegalStateException(
          "This gpufn jar is for Spark %s on Scala %s, but this is Spark %s on Scala %s. It needs gpufn-spark-%3$s_%4$s."
              .formatted(build.getString("spark"), build.getString("scala"), spark, scalaLine));
    }
  }

  private static String line(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }
}
