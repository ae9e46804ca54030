package io.gpufn.catalyst.topk;

import io.gpufn.bridge.TaskDevices;
import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.exec.CallMetrics;
import io.gpufn.catalyst.exec.ColumnarSparkPlan;
import io.gpufn.catalyst.sort.BlockShuffle;
import io.gpufn.catalyst.sort.SortKeys;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.sort.RowOrder;
import io.gpufn.kernels.topk.BestRows;
import io.gpufn.kernels.topk.TopK;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/** Runs {@link SelectBest}: each task thins its rows, and the few that are left are sorted. */
public final class SelectBestExec extends ColumnarSparkPlan {
  static final int GPU_BATCH_ROWS = 1 << 20;

  private static final long serialVersionUID = 1;

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final long k;
  private final SelectBest.Shape shape;
  private final Seq<Attribute> results;
  private final int partitions;
  private final boolean onGpu;

  public SelectBestExec(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      long k,
      SelectBest.Shape shape,
      Seq<Attribute> results,
      int partitions,
      boolean onGpu,
      SparkPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.k = k;
    this.shape = shape;
    this.results = results;
    this.partitions = partitions;
    this.onGpu = onGpu;
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, k, shape, results, partitions, onGpu, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new SelectBestExec(groups, order, k, shape, results, partitions, onGpu, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnSelectBest";
  }

  @Override
  protected String placement() {
    return onGpu
        ? "backend=cuda"
        : "backend=jvm (one comparison a row costs less than a copy to a GPU)";
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(shape == SelectBest.Shape.ARRAYS ? groups : child.output(), results);
  }

  @Override
  protected RDD<Column> executeRows() {
    Batches batches =
        onGpu ? new Batches(child.output(), GPU_BATCH_ROWS, 32 << 20) : new Batches(child.output());
    // As in Spark, tied rows are ranked by their place in the input.
    SortKeys keys =
        new SortKeys(
            child.output(), SortKeys.groupsThen(groups, order), shape == SelectBest.Shape.RANKED);
    RowOrder rowOrder = keys.order();
    int groupKeys = groups.size();
    // One row more shows whether the last one has a double.
    long wanted = shape == SelectBest.Shape.DISTINCT_ROWS && k < Long.MAX_VALUE ? k + 1 : k;
    RDD<Column> input =
        onGpu
            ? Rdds.mapPartitions(
                batches.of(child), Column.class, (index, all) -> all.map(batches::toRows))
            : batches.rowsOf(child);
    boolean isUnkeyedSample = shape == SelectBest.Shape.RANKED && results.isEmpty();
    RDD<Column> extended = keys.extend(isUnkeyedSample ? Rdds.orderSensitive(input) : input);
    RDD<Column> thinned =
        Rdds.mapPartitions(
            onGpu ? thinOnGpu(extended, rowOrder, (int) wanted) : extended,
            Column.class,
            (index, rows) -> thin(rows, new BestRows(rowOrder, groupKeys, wanted)));
    int count = partitions;
    RDD<BlockShuffle.Block> blocks =
        BlockShuffle.exchange(
            thinned,
            count,
            rows ->
                LongStream.of(rowOrder.hashes(rows, groupKeys))
                    .mapToInt(hash -> Hashing.below(hash, count))
                    .toArray());
    FinalSelection selection =
        new FinalSelection(
            rowOrder, k, shape, child.output(), groups, Scala.transform(order, SortOrder::child));
    return Rdds.mapPartitions(blocks, Column.class, (index, received) -> selection.run(received));
  }

  private static scala.collection.Iterator<Column> thin(
      scala.collection.Iterator<Column> batches, BestRows best) {
    return Rdds.iterator(() -> {
      while (batches.hasNext()) {
        Optional<Column> overflow = best.offer(batches.next());
        if (overflow.isPresent()) {
          return overflow.get();
        }
      }
      return best.finish().orElse(null);
    });
  }

  @Override
  protected Map<String, SQLMetric> moreMetrics() {
    return onGpu ? CallMetrics.ofGpuUse(sparkContext()) : Map.of();
  }

  private RDD<Column> thinOnGpu(RDD<Column> input, RowOrder rowOrder, int wanted) {
    SQLMetric gpuRows = longMetric(CallMetrics.GPU_ROWS);
    SQLMetric fallbacks = longMetric(CallMetrics.FALLBACKS);
    return Rdds.mapPartitions(
        input,
        Column.class,
        (index, batches) ->
            batches.map(batch -> {
              Optional<Column> thinned = thinOnGpu(batch, rowOrder, wanted);
              thinned.ifPresentOrElse(done -> gpuRows.add(batch.size()), () -> fallbacks.add(1));
              return thinned.orElse(batch);
            }));
  }

  /** The GPU finds the batch's k-th best score; the rows that tie with it or beat it go on. */
  private static Optional<Column> thinOnGpu(Column batch, RowOrder order, int k) {
    long[] scores = order.prefixes(batch, 0);
    Column row =
        Column.list(
            1,
            new int[] {0, batch.size()},
            null,
            Column.flat(Kind.LONG, batch.size(), scores, null));
    Optional<Column> best = TaskDevices.runRequired(new TopK(k, 1, false, true), row);
    if (best.isEmpty() || batch.size() <= k) {
      return best.map(_ -> batch);
    }
    long worst = best.get().elements().child(0).bits(k - 1);
    int[] kept = IntStream.range(0, batch.size()).filter(i -> scores[i] <= worst).toArray();
    return Optional.of(batch.take(kept, kept.length));
  }
}
