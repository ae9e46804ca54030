package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * Spark deletes the files that a write replaces before it starts the subqueries of the write's last
 * stage. A table that is made from those files is therefore built while that stage is planned.
 */
public final class BuildBeforeOverwrite {
  private BuildBeforeOverwrite() {}

  public static SparkPlan apply(SparkPlan plan) {
    if (plan instanceof DataWritingCommandExec writing
        && writing.cmd() instanceof InsertIntoHadoopFsRelationCommand insert
        && insert.mode() == SaveMode.Overwrite
        && !insert.dynamicPartitionOverwrite()) {
      for (SparkPlan subquery : list(plan.subqueriesAll())) {
        if (BuildTableExec.in(subquery)
            .filter(table -> reads(table, insert.outputPath()))
            .isPresent()) {
          // This refuses a table past the limit: a join in its place would read the files again.
          SharedTable.find(LookupCalls.CONTAINS, subquery.executeCollect()[0].getLong(0));
        }
      }
    }
    return plan;
  }

  private static boolean reads(BuildTableExec table, Path folder) {
    LogicalPlan source = table.source();
    return Trees.find(LogicalRelation.class, Scala.concat(seq(source), source.subqueriesAll()))
        .stream()
        .flatMap(read ->
            read.relation() instanceof HadoopFsRelation files
                ? list(files.location().rootPaths()).stream()
                : Stream.empty())
        .anyMatch(root -> contains(root, folder) || contains(folder, root));
  }

  private static boolean contains(Path outer, Path inner) {
    return (inner.toUri().getPath() + "/").startsWith(outer.toUri().getPath() + "/");
  }
}
