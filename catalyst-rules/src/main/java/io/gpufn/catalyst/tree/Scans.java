package io.gpufn.catalyst.tree;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;

/** Recognizes plans that only read, filter and project. */
public final class Scans {
  private Scans() {}

  /** The source under any filters and projections. */
  public static LogicalPlan sourceOf(LogicalPlan plan) {
    return plan instanceof Project || plan instanceof Filter
        ? sourceOf(plan.children().head())
        : plan;
  }

  /**
   * The Parquet or ORC files that a plan scans, if scanning other columns of them is all that a
   * second plan like it would do: it gives the same rows, and runs none of the user's code.
   */
  public static Optional<HadoopFsRelation> filesOf(LogicalPlan plan) {
    return sourceOf(plan) instanceof LogicalRelation table
            && table.relation() instanceof HadoopFsRelation files
            && (files.fileFormat() instanceof ParquetFileFormat
                || files.fileFormat() instanceof OrcFileFormat)
            && plan.deterministic()
            && !plan.exists(operator -> operator.expressions().exists(Scans::callsUserCode))
        ? Optional.of(files)
        : Optional.empty();
  }

  public static boolean callsUserCode(Expression expression) {
    return expression.exists(
        node -> node instanceof NonSQLExpression || node instanceof UserDefinedExpression);
  }
}
