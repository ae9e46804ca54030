package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.ColumnAsVector;
import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Gathers Spark's rows or small batches into large batches of our own columns. */
public final class Batches implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int CHECK_BYTES = 16 << 10;

  private final List<Layout> layouts;
  private final int maxRows;
  private final long maxBytes;

  /** Batches of the size of Spark's own. */
  public Batches(Seq<Attribute> columns) {
    this(columns, 4096, 8 << 20);
  }

  /** Batches end once they reach either size. */
  public Batches(Seq<Attribute> columns, int maxRows, long maxBytes) {
    this.layouts = list(columns).stream().map(column -> Layout.of(column.dataType())).toList();
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  /** The operator's output, gathered. */
  public RDD<ColumnarBatch> of(SparkPlan plan) {
    SparkPlan source = unconverted(plan);
    return columnsOf(source)
        .<RDD<ColumnarBatch>>map(batches ->
            Rdds.mapPartitions(
                batches,
                ColumnarBatch.class,
                (index, in) ->
                    Rdds.iterator(() -> gather(in, maxRows, maxBytes)).map(this::toBatch)))
        .orElseGet(() -> ofRows(source.execute()));
  }

  /** The operator under any mere conversion between rows and batches. */
  public static SparkPlan unconverted(SparkPlan plan) {
    if (plan instanceof WholeStageCodegenExec stage
        && stage.child() instanceof ColumnarToRowExec rows) {
      return rows.child().children().head();
    }
    return plan instanceof RowToColumnarExec || plan instanceof ColumnarToRowExec
        ? unconverted(plan.children().head())
        : plan;
  }

  private RDD<ColumnarBatch> ofRows(RDD<InternalRow> rows) {
    return Rdds.mapPartitions(
        rows, ColumnarBatch.class, (index, in) -> Rdds.iterator(() -> gatherRows(in)));
  }

  /** The next batch, or null at the end. */
  private @Nullable ColumnarBatch gatherRows(scala.collection.Iterator<InternalRow> input) {
    ColumnBuilder[] builders = newBuilders();
    Layout[] columns = layouts.toArray(Layout[]::new);
    int rows = 0;
    // Adding up the columns' sizes costs as much as appending a small row, so it is done now and
    // then.
    boolean narrow = layouts.stream().allMatch(layout -> layout.kind().isFixedWidth());
    long unchecked = 0;
    while (rows < maxRows && input.hasNext()) {
      InternalRow row = input.next();
      for (int i = 0; i < builders.length; i++) {
        columns[i].append(builders[i], row, i);
      }
      rows++;
      unchecked +=
          row instanceof UnsafeRow flat
              ? flat.getSizeInBytes()
              : narrow ? Long.BYTES * columns.length : CHECK_BYTES;
      if (unchecked >= CHECK_BYTES) {
        unchecked = 0;
        if (bytes(builders) >= maxBytes) {
          break;
        }
      }
    }
    return rows == 0 ? null : batch(builders, rows);
  }

  /** The next batches joined, until they reach either size; null at the end. */
  public static @Nullable Column gather(
      scala.collection.Iterator<Column> batches, long maxRows, long maxBytes) {
    List<Column> parts = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    while (rows < maxRows && bytes < maxBytes && batches.hasNext()) {
      Column part = batches.next();
      parts.add(part);
      rows += part.size();
      bytes += part.bytes();
    }
    return parts.isEmpty() ? null : ColumnBuilder.concat(parts);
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
    return toBatch(Column.rows(rows, Stream.of(builders).map(ColumnBuilder::build).toList()));
  }

  /** The operator's output as struct columns: its own batches if it has them, else gathered. */
  public RDD<Column> rowsOf(SparkPlan plan) {
    SparkPlan source = unconverted(plan);
    return columnsOf(source).orElseGet(() -> asColumns(ofRows(source.execute())));
  }

  private RDD<Column> asColumns(RDD<ColumnarBatch> batches) {
    return Rdds.mapPartitions(batches, Column.class, (index, all) -> all.map(this::toRows));
  }

  /** The output as struct columns, if it need not pass through rows. */
  private Optional<RDD<Column>> columnsOf(SparkPlan source) {
    if (source instanceof WholeStageCodegenExec stage
        && stage.child() instanceof ProjectExec project
        && project.child() instanceof ColumnarToRowExec rows
        && project.projectList().forall(Batches::standsAlone)
        && Layout.supports(rows.schema())) {
      // The columns that are only passed on then need no rows.
      List<ColumnEvaluator> columns =
          list(project.projectList()).stream()
              .map(column -> new ColumnEvaluator(valueOf(column), rows.output()))
              .toList();
      return Optional.of(
          Rdds.mapPartitions(
              rows.child().children().head().executeColumnar(),
              Column.class,
              (index, batches) ->
                  batches.map(batch ->
                      Column.rows(
                          batch.numRows(),
                          columns.stream().map(column -> column.evaluate(batch)).toList()))));
    }
    return source.supportsColumnar()
        ? Optional.of(asColumns(source.executeColumnar()))
        : Optional.empty();
  }

  /** Whether the column can be evaluated apart from its operator. */
  private static boolean standsAlone(NamedExpression column) {
    return valueOf(column).deterministic()
        && Trees.find(PlanExpression.class, seq(valueOf(column))).isEmpty();
  }

  private static Expression valueOf(NamedExpression column) {
    return column instanceof Alias alias ? alias.child() : (Expression) column;
  }

  /** A copy of a batch as one struct column. Closing the batch is left to whoever made it. */
  public Column toRows(ColumnarBatch batch) {
    List<Column> fields = new ArrayList<>();
    for (Layout layout : layouts) {
      fields.add(layout.column(batch.column(fields.size()), batch.numRows()));
    }
    return Column.rows(batch.numRows(), fields);
  }

  /** The first fields of a struct column as a batch. */
  public ColumnarBatch toBatch(Column rows) {
    ColumnVector[] vectors = new ColumnVector[layouts.size()];
    Arrays.setAll(vectors, i -> new ColumnAsVector(layouts.get(i), rows.child(i)));
    return new ColumnarBatch(vectors, rows.size());
  }

  /** A struct column with no rows. */
  public Column noRows() {
    return Column.rows(0, layouts.stream().map(layout -> layout.newBuilder(0).build()).toList());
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
