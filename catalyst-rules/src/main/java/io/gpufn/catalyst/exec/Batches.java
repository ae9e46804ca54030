package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.bridge.ColumnAsVector;
import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Gathers Spark's rows or small batches into large batches of our own columns. */
public final class Batches implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<Layout> layouts;
  private final int maxRows;
  private final long maxBytes;

  /** Batches end once they reach either size. */
  public Batches(Seq<Attribute> columns, int maxRows, long maxBytes) {
    this.layouts = list(columns).stream().map(column -> Layout.of(column.dataType())).toList();
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  /** The operator's output, gathered. */
  public RDD<ColumnarBatch> of(SparkPlan plan) {
    return plan.supportsColumnar()
        ? Rdds.mapPartitions(
            plan.executeColumnar(),
            ColumnarBatch.class,
            (index, in) -> Rdds.iterator(() -> gatherBatches(in)))
        : ofRows(plan.execute());
  }

  public RDD<ColumnarBatch> ofRows(RDD<InternalRow> rows) {
    return Rdds.mapPartitions(
        rows, ColumnarBatch.class, (index, in) -> Rdds.iterator(() -> gatherRows(in)));
  }

  /** The next batch, or null at the end. */
  public @Nullable ColumnarBatch gatherRows(scala.collection.Iterator<InternalRow> input) {
    ColumnBuilder[] builders = newBuilders();
    Layout[] columns = layouts.toArray(Layout[]::new);
    int rows = 0;
    // Rows of fixed width are many and small; checking the size now and then is enough.
    int checkMask = layouts.stream().allMatch(layout -> layout.kind().isFixedWidth()) ? 1023 : 0;
    while (rows < maxRows
        && ((rows & checkMask) != 0 || bytes(builders) < maxBytes)
        && input.hasNext()) {
      InternalRow row = input.next();
      for (int i = 0; i < builders.length; i++) {
        columns[i].append(builders[i], row, i);
      }
      rows++;
    }
    return rows == 0 ? null : batch(builders, rows);
  }

  private @Nullable ColumnarBatch gatherBatches(scala.collection.Iterator<ColumnarBatch> input) {
    ColumnBuilder[] builders = newBuilders();
    int rows = 0;
    while (rows < maxRows && bytes(builders) < maxBytes && input.hasNext()) {
      ColumnarBatch batch = input.next();
      for (int i = 0; i < builders.length; i++) {
        builders[i].append(
            layouts.get(i).column(batch.column(i), batch.numRows()), 0, batch.numRows());
      }
      rows += batch.numRows();
      batch.closeIfFreeable();
    }
    return rows == 0 ? null : batch(builders, rows);
  }

  private ColumnBuilder[] newBuilders() {
    return layouts.stream()
        .map(layout -> layout.newBuilder(Math.min(maxRows, 4096)))
        .toArray(ColumnBuilder[]::new);
  }

  private static long bytes(ColumnBuilder[] builders) {
    long bytes = 0;
    for (ColumnBuilder builder : builders) {
      bytes += builder.bytes();
    }
    return bytes;
  }

  private ColumnarBatch batch(ColumnBuilder[] builders, int rows) {
    ColumnVector[] vectors = new ColumnVector[builders.length];
    Arrays.setAll(vectors, i -> new ColumnAsVector(layouts.get(i), builders[i].build()));
    return new ColumnarBatch(vectors, rows);
  }

  /** A column of a gathered batch. */
  public static Column column(ColumnarBatch batch, int index) {
    return ((ColumnAsVector) batch.column(index)).column();
  }

  /** A copy of rows [from, to) of a gathered batch. */
  static ColumnarBatch slice(ColumnarBatch batch, int from, int to) {
    ColumnVector[] vectors = new ColumnVector[batch.numCols()];
    Arrays.setAll(
        vectors,
        i ->
            new ColumnAsVector(
                Layout.of(batch.column(i).dataType()), column(batch, i).slice(from, to)));
    return new ColumnarBatch(vectors, to - from);
  }
}
