package io.gpufn.catalyst;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.catalyst.tree.Trees;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.BitAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.OptionConverters;

/**
 * Whether anything can tell how an operator's rows are spread over partitions and ordered in them:
 * a seeded sample, a LIMIT, a float sum, the files of a write. A rewrite may change that layout
 * only where nothing can. An operator without this mark keeps Spark's joins and exchanges
 * altogether.
 */
public final class RowLayout {
  private static final TreeNodeTag<RowLayout> MARK = new TreeNodeTag<>("gpufn layout");

  private final boolean isSeen;
  private @Nullable Boolean decision;

  private RowLayout(boolean isSeen) {
    this.isSeen = isSeen;
  }

  public static Optional<RowLayout> of(LogicalPlan operator) {
    return OptionConverters.toJava(operator.getTagValue(MARK));
  }

  public boolean isSeen() {
    return isSeen;
  }

  /**
   * Adaptive execution plans an operator again and again, and must get the first answer each time.
   */
  public synchronized boolean decideOnce(BooleanSupplier decide) {
    if (decision == null) {
      decision = decide.getAsBoolean();
    }
    return decision;
  }

  /** Marks the joins and windows of an optimized query, which stays as it is. */
  static void mark(SparkSession session, LogicalPlan query) {
    if (!hasCandidates(query)) {
      return;
    }
    IdentityHashMap<LogicalPlan, Boolean> seen = new IdentityHashMap<>();
    SQLConf conf = query.conf();
    // Adaptive execution promises no layout of a result, except of one that is being cached.
    boolean resultIsSeen =
        !conf.adaptiveExecutionEnabled()
            || !conf.coalesceShufflePartitionsEnabled()
            || !(Boolean)
                conf.getConf(SQLConf.ADAPTIVE_EXECUTION_APPLY_FINAL_STAGE_SHUFFLE_OPTIMIZATIONS());
    visit(query, resultIsSeen, seen);
    // Dynamic pruning, and a random CTE that is read twice, need copies of a plan to stay equal.
    boolean mayChange =
        Rewrites.areOn(session)
            && !(query instanceof Subquery)
            && !query.isStreaming()
            && query.deterministic()
            && !query.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY());
    seen.forEach((operator, isSeen) -> {
      if (mayChange) {
        operator.setTagValue(MARK, new RowLayout(isSeen));
      } else {
        operator.unsetTagValue(MARK);
      }
    });
  }

  private static boolean hasCandidates(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.JOIN()) || plan.containsPattern(TreePattern.WINDOW());
  }

  private static void visit(
      LogicalPlan operator, boolean isSeen, IdentityHashMap<LogicalPlan, Boolean> seen) {
    if (operator instanceof Join || operator instanceof Window) {
      seen.merge(operator, isSeen, Boolean::logicalOr);
    }
    boolean inputIsSeen =
        switch (operator) {
          case Project _, Filter _, Expand _, Generate _, Union _, Join _ -> isSeen;
          case Sort sort -> isSeen || !sort.global();
          case Aggregate aggregate ->
              !ignoresOrder(aggregate) || (isSeen && aggregate.groupingExpressions().nonEmpty());
          default -> true;
        };
    list(operator.children()).stream()
        .filter(RowLayout::hasCandidates)
        .forEach(input -> visit(input, inputIsSeen, seen));
  }

  private static boolean ignoresOrder(Aggregate aggregate) {
    return aggregate
            .groupingExpressions()
            .forall(group -> Rewrites.equalsAreIdentical(group.dataType()))
        && Trees.find(AggregateExpression.class, aggregate.expressions()).stream()
            .allMatch(call ->
                switch (call.aggregateFunction()) {
                  case Count _, BitAggregate _ -> true;
                  case Min _, Max _, Sum _ -> Rewrites.equalsAreIdentical(call.dataType());
                  default -> false;
                });
  }
}
