package io.gpufn.catalyst.shuffle;

import io.gpufn.bridge.Cancellation;
import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import java.io.Serializable;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Steps forward through a partition by position, and copies only the rows that are asked for. */
final class RowCursor {
  private final scala.collection.Iterator<Piece> pieces;
  private Piece piece = new Piece(0, _ -> new UnsafeRow());
  private long end;
  private long position;

  /** A batch, or a single row. */
  record Piece(int size, IntFunction<UnsafeRow> row) {}

  /** What a task makes of its partition. */
  interface Reader<T> extends Serializable {
    scala.collection.Iterator<T> read(int partition, RowCursor cursor);
  }

  RowCursor(scala.collection.Iterator<Piece> pieces) {
    this.pieces = pieces;
  }

  /** Reads an operator's batches if it has them, else its rows. */
  static <T> RDD<T> over(
      SparkPlan plan, Class<? super T> type, UnaryOperator<RDD<Piece>> adapt, Reader<T> reader) {
    SparkPlan source = Batches.unconverted(plan);
    Seq<Attribute> columns = plan.output();
    RDD<Piece> pieces =
        source.supportsColumnar()
            ? Rdds.mapPartitions(
                source.executeColumnar(),
                Piece.class,
                (_, batches) -> {
                  UnsafeProjection copy = Trees.copier(columns);
                  return batches.map(batch ->
                      new Piece(batch.numRows(), index -> copy.apply(batch.getRow(index))));
                })
            : Rdds.mapPartitions(
                source.execute(),
                Piece.class,
                (_, rows) -> {
                  UnsafeProjection copy = Trees.copier(columns);
                  return rows.map(row -> new Piece(1, _ -> copy.apply(row)));
                });
    return Rdds.mapPartitions(
        adapt.apply(pieces), type, (partition, all) -> reader.read(partition, new RowCursor(all)));
  }

  /** Whether there is a row at this position, which is not before the last one. */
  boolean moveTo(long target) {
    while (target >= end) {
      if (!pieces.hasNext()) {
        return false;
      }
      Cancellation.check();
      piece = pieces.next();
      end += piece.size;
    }
    position = target;
    return true;
  }

  UnsafeRow row() {
    return piece.row.apply((int) (position - (end - piece.size)));
  }

  long rowsSeen() {
    return end;
  }
}
