package io.gpufn.catalyst;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.columnar.Block;
import io.gpufn.catalyst.columnar.BlockExchangeExec;
import io.gpufn.catalyst.columnar.Route;
import io.gpufn.catalyst.scan.WindowRewrite;
import io.gpufn.catalyst.scan.WindowScanExec;
import io.gpufn.catalyst.topk.SelectBestExec;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;

/**
 * Puts a {@link BlockExchangeExec} in the place of each shuffle that Spark has added for one of our
 * sorting operators, or for a window that will become one. Each row stays in its partition.
 */
final class UseBlockExchanges {

  private UseBlockExchanges() {}

  /**
   * Applies the rule to a whole plan.
   *
   * @param adaptive whether partitions may be coalesced by their size, which blocks would change
   */
  static SparkPlan apply(SparkSession session, SparkPlan plan, boolean adaptive) {
    if (!plan.containsPattern(TreePattern.EXCHANGE()) || Rewrites.hasOtherColumnarPlugin(session)) {
      return plan;
    }
    Set<SparkPlan> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (SparkPlan operator : Trees.find(SparkPlan.class, seq(plan))) {
      exchangeOf(operator, adaptive)
          .filter(UseBlockExchanges::makesLargeBlocks)
          .ifPresent(chosen::add);
    }
    if (chosen.isEmpty()) {
      return plan;
    }
    // Spark runs equal shuffles once, so one that others read too stays as it is.
    Set<SparkPlan> others =
        Trees.find(ShuffleExchangeExec.class, seq(plan)).stream()
            .filter(exchange -> !chosen.contains(exchange))
            .map(SparkPlan::canonicalized)
            .collect(Collectors.toSet());
    return plan.transformDown(
        Scala.rule(operator ->
            operator instanceof ShuffleExchangeExec exchange
                    && chosen.contains(exchange)
                    && !others.contains(exchange.canonicalized())
                ? new BlockExchangeExec(
                    new Route.AsSpark(),
                    exchange.outputPartitioning(),
                    exchange.shuffleOrigin(),
                    exchange.child())
                : operator));
  }

  private static Optional<ShuffleExchangeExec> exchangeOf(SparkPlan operator, boolean adaptive) {
    if (operator instanceof WindowScanExec || operator instanceof SelectBestExec) {
      return added(operator.children().head());
    }
    return operator instanceof WindowExec window && window.logicalLink().isDefined()
        ? RowLayout.of(window.logicalLink().get())
            .filter(layout -> !adaptive || !layout.isSeen() || window.partitionSpec().isEmpty())
            .filter(_ -> WindowRewrite.applies(window))
            .flatMap(_ -> added(window.child().children().head()))
        : Optional.empty();
  }

  private static Optional<ShuffleExchangeExec> added(SparkPlan input) {
    return input instanceof ShuffleExchangeExec exchange
            && exchange.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
            && (exchange.outputPartitioning() instanceof HashPartitioning
                || exchange.outputPartitioning() instanceof SinglePartition$)
        ? Optional.of(exchange)
        : Optional.empty();
  }

  private static boolean makesLargeBlocks(ShuffleExchangeExec exchange) {
    return exchange.outputPartitioning().numPartitions() <= Block.maxPartitions(exchange.schema());
  }
}
