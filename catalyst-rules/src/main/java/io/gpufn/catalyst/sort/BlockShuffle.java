package io.gpufn.catalyst.sort;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Parcel;
import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.column.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** Sends rows through Spark's shuffle as blocks of columns, with no work per row but routing. */
public final class BlockShuffle {
  /** Input is gathered until its blocks average this many rows, or it takes this much memory. */
  private static final int ROWS_PER_BLOCK = 8192;

  private static final long MAX_GATHERED_BYTES = 16 << 20;

  private BlockShuffle() {}

  /** Gives the partition of each row. */
  public interface Router extends Serializable {
    int[] partitionsOf(Column rows);
  }

  /**
   * Some rows of one partition.
   *
   * @param attempt the task attempt that sent them
   */
  public record Block(Column rows, long attempt) implements Serializable {}

  public static RDD<Block> exchange(RDD<Column> input, int partitions, Router router) {
    RDD<Tuple2<Integer, Parcel<Block>>> routed =
        Rdds.mapPartitions(
            input,
            Tuple2.class,
            (index, batches) ->
                Rdds.iterator(() ->
                        Batches.gather(
                            batches, (long) ROWS_PER_BLOCK * partitions, MAX_GATHERED_BYTES))
                    .flatMap(rows -> route(rows, partitions, router)));
    return JavaPairRDD.fromRDD(
            routed, Scala.<Integer>tag(Integer.class), Scala.<Parcel<Block>>tag(Parcel.class))
        .partitionBy(new HashPartitioner(partitions))
        .map(pair -> pair._2().contents())
        .rdd();
  }

  private static Seq<Tuple2<Integer, Parcel<Block>>> route(
      Column rows, int partitions, Router router) {
    List<Column> parts =
        partitions == 1 ? List.of(rows) : rows.split(router.partitionsOf(rows), partitions);
    List<Tuple2<Integer, Parcel<Block>>> blocks = new ArrayList<>();
    for (int partition = 0; partition < partitions; partition++) {
      Column part = parts.get(partition);
      if (part.size() > 0) {
        blocks.add(
            new Tuple2<>(
                partition,
                new Parcel<>(new Block(part, TaskContext.get().taskAttemptId()), part.bytes())));
      }
    }
    return seq(blocks);
  }
}
