package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import java.io.Serializable;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * What the map tasks of a {@link BlockExchangeExec} send, and where. Implementations are records
 * that name columns by position, so that Spark can tell equal exchanges and run them once.
 */
public interface Route extends Serializable {
  /** The blocks of each map task, for the partitions of {@code partitioning}. */
  RDD<Block> blocks(SparkPlan input, Partitioning partitioning);

  /** Each row goes where Spark's own exchange would send it. */
  record AsSpark() implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      Batches batches = new Batches(input.output());
      ColumnEvaluator partition =
          new ColumnEvaluator(
              partitioning instanceof HashPartitioning hash
                  ? hash.partitionIdExpression()
                  : Trees.literal(0),
              input.output());
      int count = partitioning.numPartitions();
      return Rdds.mapPartitions(
          batches.rowsOf(input),
          Block.class,
          (_, all) ->
              Block.route(
                  all, count, rows -> (int[]) partition.evaluate(batches.toBatch(rows)).data()));
    }

    @Override
    public String toString() {
      return "in blocks";
    }
  }
}
