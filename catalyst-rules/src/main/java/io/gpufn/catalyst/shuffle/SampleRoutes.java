package io.gpufn.catalyst.shuffle;

import io.gpufn.catalyst.columnar.Block;
import io.gpufn.catalyst.columnar.Held;
import io.gpufn.catalyst.columnar.Route;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.shuffle.Reservoir;
import java.io.Serializable;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** The two ways in which a {@link SampleRowsExec} learns how many rows each partition has. */
final class SampleRoutes {
  private static final int BATCH_BYTES = 1 << 20;

  private SampleRoutes() {}

  /** A partition's note: its rows, and how many of them its {@link Reservoir} kept. */
  record Count(long rows, long kept) implements Serializable {}

  static Reservoir reservoir(long capacity, long seed, int partition) {
    return new Reservoir(capacity, Hashing.random(Hashing.mix(seed), partition));
  }

  /** Holds no rows. {@code rowBytes} is the size of those that are sampled. */
  record Counted(int rowBytes) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      RDD<Block> counts =
          RowCursor.over(
              input,
              Block.class,
              UnaryOperator.identity(),
              (partition, cursor) -> {
                cursor.moveTo(Long.MAX_VALUE);
                long rows = cursor.rowsSeen();
                return Rdds.single(
                    Held.note(partition, new Count(rows, rows), rows, rows * rowBytes));
              });
      // Each task of the sample fetches a block from each of these.
      return counts.toJavaRDD().coalesce(Held.maxReaders(input)).rdd();
    }

    @Override
    public String toString() {
      return "counted from the footers";
    }
  }

  /** Holds the rows that may end up in the sample, each as the bytes of Spark's own row. */
  record Thinned(long k, long seed) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      return RowCursor.over(
          input,
          Block.class,
          Rdds::orderSensitive,
          (partition, cursor) -> {
            Candidates candidates = new Candidates(reservoir(k, seed, partition), cursor);
            return Held.send(
                partition,
                Rdds.iterator(candidates::next),
                () -> new Count(cursor.rowsSeen(), candidates.count));
          });
    }

    @Override
    public String toString() {
      return "held, thinned, with a count";
    }
  }

  private static final class Candidates {
    private final Reservoir reservoir;
    private final RowCursor cursor;
    private long position;
    private long count;

    Candidates(Reservoir reservoir, RowCursor cursor) {
      this.reservoir = reservoir;
      this.cursor = cursor;
    }

    @Nullable Column next() {
      ColumnBuilder rows = new ColumnBuilder(Kind.BYTES, 0);
      for (; cursor.moveTo(position); position++) {
        if (reservoir.keeps(position)) {
          if (rows.bytes() >= BATCH_BYTES) {
            break;
          }
          UnsafeRow row = cursor.row();
          int at = rows.extendBytes(row.getSizeInBytes());
          row.writeToMemory(rows.data(), Platform.BYTE_ARRAY_OFFSET + (long) at);
        }
      }
      count += rows.size();
      return rows.size() == 0 ? null : Column.struct(null, rows.build());
    }
  }

  /** A cursor over the rows that {@link Thinned} holds. */
  static RowCursor held(scala.collection.Iterator<Column> batches, int fields) {
    UnsafeRow row = new UnsafeRow(fields);
    return new RowCursor(
        batches.map(batch ->
            new RowCursor.Piece(
                batch.size(),
                index -> {
                  Column bytes = batch.child(0);
                  row.pointTo(
                      bytes.data(),
                      Platform.BYTE_ARRAY_OFFSET + (long) bytes.start(index),
                      bytes.length(index));
                  return row;
                })));
  }
}
