package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Threads;
import io.gpufn.catalyst.tree.Trees;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;

/**
 * Makes a table's subquery behave as a broadcast does. Spark would start it from the stage that
 * uses it, on a pool of 16 threads, and after a write has deleted the files that it replaces.
 */
public final class TableSubqueries {
  private TableSubqueries() {}

  /** Takes the subqueries off Spark's pool. */
  public static SparkPlan detach(SparkPlan plan) {
    return Trees.mayHoldOurs(plan)
        ? Trees.rewrite(
            plan,
            TreePattern.PLAN_EXPRESSION(),
            operator ->
                Trees.rewriteExpressions(
                    operator,
                    node ->
                        node instanceof ExecSubqueryExpression subquery
                            ? subquery.withNewPlan(detach(subquery.plan()))
                            : node))
        : plan;
  }

  private static BaseSubqueryExec detach(BaseSubqueryExec subquery) {
    return switch (subquery) {
      case ReusedSubqueryExec reused -> new ReusedSubqueryExec(detach(reused.child()));
      case SubqueryExec pooled when TableIdExec.in(pooled).isPresent() ->
          new TableSubqueryExec(pooled.child());
      default -> subquery;
    };
  }

  /** Finishes a stage's tables, side by side, before adaptive execution starts the stage. */
  public static SparkPlan finishFirst(SparkPlan stage) {
    SparkPlan detached = detach(stage);
    if (Trees.mayHoldOurs(detached)) {
      finish(tablesOf(list(detached.flatMap(SparkPlan::subqueries)).stream()));
    }
    return detached;
  }

  /** Without adaptive execution, finishes the tables made from files that a write will delete. */
  public static SparkPlan finishBeforeOverwrite(SparkPlan plan) {
    if (plan instanceof DataWritingCommandExec writing
        && writing.cmd() instanceof InsertIntoHadoopFsRelationCommand insert
        && insert.mode() == SaveMode.Overwrite
        && !insert.dynamicPartitionOverwrite()) {
      finish(
          tablesOf(list(plan.subqueriesAll()).stream())
              .filter(table -> reads(table, insert.outputPath())));
    }
    return plan;
  }

  private static Stream<TableSubqueryExec> tablesOf(Stream<SparkPlan> subqueries) {
    return subqueries
        .map(subquery -> subquery instanceof ReusedSubqueryExec reused ? reused.child() : subquery)
        .filter(TableSubqueryExec.class::isInstance)
        .map(TableSubqueryExec.class::cast);
  }

  private static void finish(Stream<TableSubqueryExec> tables) {
    Threads.await(
        CompletableFuture.allOf(
            tables.map(TableSubqueryExec::start).toArray(CompletableFuture<?>[]::new)));
  }

  private static boolean reads(SparkPlan table, Path folder) {
    return Trees.find(FileSourceScanExec.class, Scala.concat(seq(table), table.subqueriesAll()))
        .stream()
        .flatMap(scan -> list(scan.relation().location().rootPaths()).stream())
        .anyMatch(root -> contains(root, folder) || contains(folder, root));
  }

  private static boolean contains(Path outer, Path inner) {
    return (inner.toUri().getPath() + "/").startsWith(outer.toUri().getPath() + "/");
  }

  /** A second mention of an expression's subqueries, which does not repeat their plans. */
  public static Expression again(Expression expression) {
    return expression.transformUp(
        Scala.rule(node ->
            node instanceof ExecSubqueryExpression subquery
                    && subquery.plan() instanceof TableSubqueryExec table
                ? subquery.withNewPlan(new ReusedSubqueryExec(table))
                : node));
  }
}
