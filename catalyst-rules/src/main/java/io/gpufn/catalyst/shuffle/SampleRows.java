package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.columnar.Held;
import io.gpufn.catalyst.tree.Scans;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.Option;
import scala.collection.immutable.Seq;

/** Exactly k of the child's rows, or all if there are fewer. */
public final class SampleRows extends UnaryLogicalPlan {
  private final long k;
  private final long seed;

  public SampleRows(long k, long seed, LogicalPlan child) {
    super(child);
    this.k = k;
    this.seed = seed;
  }

  @Override
  public List<Object> fields() {
    return List.of(k, seed, child);
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new SampleRows(k, seed, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Option<Object> maxRows() {
    return Option.apply(k);
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    Optional<LogicalPlan> footers = footers(child);
    return new SampleRowsExec(
        k,
        seed,
        footers.isPresent()
            ? seq(
                plannedChild,
                Held.exchange(
                    new SampleRoutes.Counted(child.schema().defaultSize()),
                    new PlanLater(footers.get())))
            : seq(List.of(Held.exchange(new SampleRoutes.Thinned(k, seed), plannedChild))));
  }

  /** A scan of the same splits with no column to read, if their footers tell how many rows come. */
  private static Optional<LogicalPlan> footers(LogicalPlan rows) {
    LogicalPlan filtered = rows instanceof Project project ? project.child() : rows;
    return Scans.filesOf(rows)
        .filter(files ->
            files.bucketSpec().isEmpty() && !Rewrites.hasOtherColumnarPlugin(SparkSession.active()))
        .filter(files ->
            filtered instanceof LogicalRelation
                || (filtered instanceof Filter filter
                    && filter.child() instanceof LogicalRelation
                    && !filter.containsPattern(TreePattern.PLAN_EXPRESSION())
                    && filter
                        .references()
                        .forall(column ->
                            files.partitionSchema().getFieldIndex(column.name()).isDefined())))
        .map(_ -> Trees.project(seq(), filtered));
  }
}
