package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.table.TableSubqueryExec;
import io.gpufn.catalyst.tree.JavaSparkPlan;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ApplyColumnarRulesAndInsertTransitions;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * A semi, anti or existence join with a broadcast table. It stands in the plan so that the table is
 * a query stage like any other, and becomes a plain call of the lookup before it would run.
 */
public final class LookupJoinExec extends JavaSparkPlan {
  private static final long serialVersionUID = 1;
  private static final TreeNodeTag<Boolean> WAS_JOIN = new TreeNodeTag<>("gpufn join");

  private final Expression key;
  private final JoinType type;
  private final boolean unknownMatches;
  private final SparkPlan rows;
  private final SparkPlan table;

  public LookupJoinExec(
      Expression key, JoinType type, boolean unknownMatches, SparkPlan rows, SparkPlan table) {
    this.key = key;
    this.type = type;
    this.unknownMatches = unknownMatches;
    this.rows = rows;
    this.table = table;
  }

  /** Turns a plan's lookup joins into calls. */
  public static SparkPlan toCalls(SparkPlan plan) {
    SparkPlan operator = plan instanceof LookupJoinExec join ? join.asCall() : plan;
    return mergeFilters(operator.mapChildren(LookupJoinExec::toCalls));
  }

  SparkPlan asCall() {
    // Spark prepares no operator that has moved into an expression.
    SparkPlan ready =
        table instanceof QueryStageExec
            ? table
            : new CollapseCodegenStages(new AtomicInteger())
                .apply(
                    new ApplyColumnarRulesAndInsertTransitions(
                            session().sessionState().columnarRules(), false)
                        .apply(table));
    Expression found =
        new KernelCall(
            LookupCalls.contains(key.dataType()), seq(key, TableSubqueryExec.idOf(ready)));
    Expression matches = new Coalesce(seq(found, Trees.literal(unknownMatches)));
    if (type instanceof ExistenceJoin existence) {
      return new ProjectExec(
          Scala.concat(rows.output(), seq(Trees.aliasAs(matches, existence.exists()))), rows);
    }
    // A bare call is what a batch can be narrowed by.
    SparkPlan filter =
        new FilterExec(
            type instanceof LeftAnti$ ? new Not(matches) : unknownMatches ? matches : found, rows);
    filter.setTagValue(WAS_JOIN, true);
    return filter;
  }

  /** As the last term of a scan's own filter, the lookup can work on the scan's batches. */
  private static SparkPlan mergeFilters(SparkPlan operator) {
    if (!(operator instanceof FilterExec lookup) || lookup.getTagValue(WAS_JOIN).isEmpty()) {
      return operator;
    }
    return switch (lookup.child()) {
      case FilterExec filter ->
          new FilterExec(new And(filter.condition(), lookup.condition()), filter.child());
      case ProjectExec project when project.projectList().forall(Attribute.class::isInstance) ->
          new ProjectExec(
              project.projectList(), mergeFilters(lookup.withNewChildren(seq(project.child()))));
      default -> lookup;
    };
  }

  @Override
  public List<Object> fields() {
    return List.of(key, type, unknownMatches, rows, table);
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq(rows, table);
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new LookupJoinExec(key, type, unknownMatches, children.head(), children.last());
  }

  @Override
  public String nodeName() {
    return "GpuFnLookupJoin";
  }

  @Override
  public Seq<Attribute> output() {
    return type instanceof ExistenceJoin existence
        ? Scala.concat(rows.output(), seq(existence.exists()))
        : rows.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return rows.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return rows.outputOrdering();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " should have become a call");
  }
}
