package io.gpufn.testing;

import org.apache.spark.sql.SparkSession;

/** The ways in which Spark can evaluate one query; all must give the same answers. */
public enum Mode {
  /** Spark's defaults, under which the optimizer evaluates constants and local rows itself. */
  DEFAULT(),
  INTERPRETED("spark.sql.codegen.wholeStage", false, "spark.sql.codegen.factoryMode", "NO_CODEGEN"),
  GENERATED("spark.sql.codegen.factoryMode", "CODEGEN_ONLY"),
  GPU("spark.gpufn.backend", "gpu");

  private static final String RULES = "org.apache.spark.sql.catalyst.optimizer.";

  private final Object[] settings;

  Mode(Object... settings) {
    this.settings = settings;
  }

  public SparkSession session(boolean ansi, boolean adaptive) {
    SparkSession session = TestSpark.session(settings);
    session.conf().set("spark.sql.ansi.enabled", ansi);
    session.conf().set("spark.sql.adaptive.enabled", adaptive);
    if (this != DEFAULT) {
      session
          .conf()
          .set(
              "spark.sql.optimizer.excludedRules",
              RULES + "ConstantFolding," + RULES + "ConvertToLocalRelation");
    }
    return session;
  }
}
