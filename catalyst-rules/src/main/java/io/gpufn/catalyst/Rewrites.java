package io.gpufn.catalyst;

import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.exec.Placement;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CollationKey;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** When built-in SQL may be moved onto our operators. */
public final class Rewrites {
  /** Below this much input, Spark's own plan takes no longer than starting ours. */
  public static final long MIN_BYTES = 1 << 20;

  private Rewrites() {}

  /** Whether a plan only reads, filters and projects, and so is cheap to run twice. */
  public static boolean isScan(LogicalPlan plan) {
    return !plan.exists(
        node -> !(node instanceof Project || node instanceof Filter || isCheapSource(node)));
  }

  /** Parsing JSON or CSV again, or asking a database twice, costs more than our operators save. */
  private static boolean isCheapSource(LogicalPlan node) {
    return node instanceof LogicalRelation table
        ? table.relation() instanceof HadoopFsRelation files
            && (files.fileFormat() instanceof ParquetFileFormat
                || files.fileFormat() instanceof OrcFileFormat)
        : node.children().isEmpty();
  }

  /**
   * Not under the RAPIDS Accelerator, whose own operators stay on the GPU. Nor under {@code gpu}
   * without a device, where a rewrite would turn a query that works into an error.
   */
  public static boolean areOn(SparkSession session) {
    return Settings.REWRITES.get()
        && Installation.hasExtension(session)
        && !RapidsSwap.isPluginActive(session)
        && (Settings.BACKEND.get() != Settings.Backend.GPU
            || Placement.missingGpu(session).isEmpty());
  }

  /** Whether evaluating an expression cannot fail, so that it does not matter on which rows. */
  public static boolean neverFails(Expression expression) {
    boolean safe =
        expression instanceof Attribute
            || expression instanceof Literal
            || expression instanceof GetStructField
            || expression instanceof KnownFloatingPointNormalized
            || expression instanceof NormalizeNaNAndZero
            || expression instanceof CollationKey
            || (expression instanceof Cast cast
                && Cast.canUpCast(cast.child().dataType(), cast.dataType()));
    return safe && expression.children().forall(Rewrites::neverFails);
  }
}
