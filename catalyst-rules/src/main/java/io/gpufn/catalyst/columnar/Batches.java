package io.gpufn.catalyst.columnar;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Cancellation;
import io.gpufn.bridge.ColumnAsVector;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SelectedVector;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Scans;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.device.BatchTooLargeException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Gathers Spark's rows or small batches into large batches of our own columns. */
public final class Batches implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int CHECK_BYTES = 16 << 10;
  private static final int FIRST_CAPACITY = 128;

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

  /**
   * The operator's output, gathered. An error comes after the rows before it, which may be enough.
   */
  public RDD<ColumnarBatch> of(SparkPlan plan) {
    SparkPlan source = unconverted(plan);
    RDD<Column> gathered =
        source.supportsColumnar()
            ? Rdds.mapPartitions(
                asColumns(source.executeColumnar()),
                Column.class,
                (_, all) ->
                    Rdds.failingLast(
                        all,
                        some -> Rdds.iterator(() -> gather(some, maxRows, maxBytes)),
                        this::noRows))
            : Rdds.mapPartitions(
                source.execute(),
                Column.class,
                (_, all) ->
                    Rdds.failingLast(
                        all, some -> Rdds.iterator(() -> gatherRows(some)), this::noRows));
    return Rdds.mapPartitions(gathered, ColumnarBatch.class, (_, all) -> all.map(this::toBatch));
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

  /** The next batch, or null at the end. */
  private @Nullable Column gatherRows(scala.collection.Iterator<InternalRow> input) {
    // Spark's range, for one, never looks while its rows are fetched one by one.
    Cancellation.check();
    ColumnBuilder[] builders = newBuilders();
    Layout[] columns = layouts.toArray(Layout[]::new);
    int rows = 0;
    // Adding up the sizes costs as much as appending a small row, so it is done now and then.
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
    return rows == 0
        ? null
        : Column.rows(rows, Stream.of(builders).map(ColumnBuilder::build).toList());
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
        .map(layout -> layout.newBuilder(FIRST_CAPACITY))
        .toArray(ColumnBuilder[]::new);
  }

  private static long bytes(ColumnBuilder[] builders) {
    long bytes = 0;
    for (ColumnBuilder builder : builders) {
      bytes += builder.bytes();
    }
    return bytes;
  }

  /** The operator's output as struct columns, for a step that reads all of it. */
  public RDD<Column> rowsOf(SparkPlan plan) {
    SparkPlan source = unconverted(plan);
    if (source.supportsColumnar()) {
      return asColumns(source.executeColumnar());
    }
    return blocksOf(source)
        .or(() -> projectionOf(source))
        .orElseGet(() ->
            Rdds.mapPartitions(
                source.execute(),
                Column.class,
                (_, rows) -> Rdds.iterator(() -> gatherRows(rows))));
  }

  private static Optional<RDD<Column>> blocksOf(SparkPlan source) {
    return BlockExchangeExec.readBy(source)
        .map(exchange -> {
          // This also prepares the exchange, and shows in the SQL tab how it was coalesced.
          int partitions = source.execute().getNumPartitions();
          return exchange.batches(
              source instanceof AQEShuffleReadExec read
                  ? list(read.partitionSpecs()).stream()
                  : exchange.inStretches(partitions));
        });
  }

  private RDD<Column> asColumns(RDD<ColumnarBatch> batches) {
    return Rdds.mapPartitions(
        batches, Column.class, (_, all) -> all.flatMap(batch -> inPieces(batch, this::toRows)));
  }

  /** A projection of batches, in which the columns that are only passed on need no rows. */
  private static Optional<RDD<Column>> projectionOf(SparkPlan source) {
    if (!(source instanceof WholeStageCodegenExec stage
        && stage.child() instanceof ProjectExec project
        && project.child() instanceof ColumnarToRowExec rows
        && project.projectList().forall(Batches::standsAlone)
        && Layout.supports(rows.schema()))) {
      return Optional.empty();
    }
    List<ColumnEvaluator> columns =
        list(project.projectList()).stream()
            .map(column -> new ColumnEvaluator(valueOf(column), rows.output()))
            .toList();
    return Optional.of(
        Rdds.mapPartitions(
            rows.child().children().head().executeColumnar(),
            Column.class,
            (_, batches) ->
                batches.flatMap(batch ->
                    inPieces(
                        batch,
                        piece ->
                            fill(piece, columns.size(), i -> columns.get(i).evaluate(piece))))));
  }

  /** The result of {@code work} on the batch, or on its halves in turn where it is too large. */
  private static scala.collection.Iterator<Column> inPieces(
      ColumnarBatch batch, Function<ColumnarBatch, Column> work) {
    Cancellation.check();
    try {
      return Rdds.single(work.apply(batch));
    } catch (BatchTooLargeException e) {
      int half = batch.numRows() / 2;
      return inPieces(slice(batch, 0, half), work)
          .<Column>concat(() -> inPieces(slice(batch, half, batch.numRows()), work));
    }
  }

  /** A struct column of so many fields, unless together they are too large for a batch. */
  private static Column fill(ColumnarBatch batch, int count, IntFunction<Column> field) {
    List<Column> fields = new ArrayList<>();
    long variableBytes = 0;
    while (fields.size() < count) {
      fields.add(field.apply(fields.size()));
      variableBytes += fields.getLast().kind().isFixedWidth() ? 0 : fields.getLast().bytes();
      Limits.requireSmallBatch(variableBytes, batch.numRows());
    }
    return Column.rows(batch.numRows(), fields);
  }

  /** Whether the column can be evaluated apart from its operator. */
  private static boolean standsAlone(NamedExpression column) {
    return valueOf(column).deterministic()
        // Spark calls a UDF once for a row, however many columns use it.
        && !Scans.callsUserCode(valueOf(column))
        && Trees.find(PlanExpression.class, seq(valueOf(column))).isEmpty();
  }

  private static Expression valueOf(NamedExpression column) {
    return column instanceof Alias alias ? alias.child() : (Expression) column;
  }

  /** A copy of a batch as one struct column. Closing the batch is left to whoever made it. */
  private Column toRows(ColumnarBatch batch) {
    return fill(
        batch, layouts.size(), i -> layouts.get(i).column(batch.column(i), batch.numRows()));
  }

  /** Struct columns as Spark's rows. */
  public static RDD<InternalRow> toSparkRows(RDD<Column> input, Seq<Attribute> columns) {
    Batches batches = new Batches(columns);
    return Rdds.mapPartitions(
        input,
        InternalRow.class,
        (_, all) -> {
          UnsafeProjection copy = Trees.copier(columns);
          return all.map(batches::toBatch)
              .flatMap(batch ->
                  Scala.range(0, batch.numRows())
                      .<InternalRow>map(row -> copy.apply(batch.getRow(row))));
        });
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

  /** Rows [from, to) of a batch, for as long as that lasts. */
  public static ColumnarBatch slice(ColumnarBatch batch, int from, int to) {
    int[] rows = IntStream.range(from, to).toArray();
    ColumnVector[] vectors = new ColumnVector[batch.numCols()];
    Arrays.setAll(
        vectors,
        i ->
            batch.column(i) instanceof ColumnAsVector ours
                ? new ColumnAsVector(Layout.of(ours.dataType()), ours.column().slice(from, to))
                : new SelectedVector(batch.column(i), rows, rows.length));
    return new ColumnarBatch(vectors, rows.length);
  }
}
