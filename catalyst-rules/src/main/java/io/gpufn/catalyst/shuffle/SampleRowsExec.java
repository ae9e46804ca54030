package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Errors;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.catalyst.tree.UnarySparkPlan;
import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Search;
import io.gpufn.kernels.shuffle.Permutation;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.LongConsumer;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import scala.collection.immutable.Seq;

/**
 * Runs {@link SampleRows} with no shuffle. It counts each partition's rows, and finds how many of k
 * random positions fall in each. Each task then draws that many of its own rows, and stops reading
 * at the last. Only the counts must hold from one pass to the next, not the order of the rows.
 */
public final class SampleRowsExec extends UnarySparkPlan {
  private static final long serialVersionUID = 1;

  /** The positions that one thread works through in about a tenth of a second. */
  private static final long POSITIONS_PER_TASK = 1 << 22;

  private static final int POSITIONS_PER_CHECK = 1 << 16;
  private static final int MAX_TASKS = 256;

  private final long k;
  private final long seed;

  public SampleRowsExec(long k, long seed, SparkPlan child) {
    super(child);
    this.k = k;
    this.seed = seed;
  }

  @Override
  public List<Object> fields() {
    return List.of(k, seed, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new SampleRowsExec(k, seed, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnSampleRows";
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SparkPlan source = Batches.unconverted(child);
    long[] sizes = sizes(source);
    long[] shares = shares(sizes);
    long base = seed;
    Seq<Attribute> columns = output();
    if (!source.supportsColumnar()) {
      return Rdds.mapPartitions(
          Rdds.orderSensitive(source.execute()),
          InternalRow.class,
          (partition, rows) ->
              pick(positions(sizes, shares, base, partition), rows, row -> 1, (row, index) -> row));
    }
    return Rdds.mapPartitions(
        Rdds.orderSensitive(source.executeColumnar()),
        InternalRow.class,
        (partition, batches) -> {
          UnsafeProjection copy =
              UnsafeProjection.create(seq(Scala.<Expression>list(columns)), columns);
          return pick(
              positions(sizes, shares, base, partition),
              batches,
              ColumnarBatch::numRows,
              (batch, index) -> copy.apply(batch.getRow(index)));
        });
  }

  /** The rows at ascending positions of an input that comes in pieces. */
  private static <T> scala.collection.Iterator<InternalRow> pick(
      LongIterator positions,
      scala.collection.Iterator<T> pieces,
      ToIntFunction<T> size,
      BiFunction<T, Integer, InternalRow> rowOf) {
    return new scala.collection.AbstractIterator<>() {
      private @Nullable T piece;
      private long start;
      private long end;

      @Override
      public boolean hasNext() {
        return positions.hasNext();
      }

      @Override
      public InternalRow next() {
        long position = positions.next();
        while (position >= end) {
          if (!pieces.hasNext()) {
            throw Errors.inputChanged(ShuffleCalls.SAMPLE);
          }
          piece = pieces.next();
          start = end;
          end += size.applyAsInt(piece);
        }
        return rowOf.apply(Objects.requireNonNull(piece), (int) (position - start));
      }
    };
  }

  private static LongIterator positions(long[] sizes, long[] shares, long seed, int partition) {
    Roaring64NavigableMap chosen = new Roaring64NavigableMap();
    if (shares[partition] > 0 && shares[partition] == sizes[partition]) {
      chosen.addRange(0, sizes[partition]);
    } else {
      Permutation order = Permutation.of(sizes[partition], Hashing.random(seed, partition));
      visit(order, 0, shares[partition], chosen::addLong);
    }
    return chosen.getLongIterator();
  }

  private static long[] sizes(SparkPlan source) {
    SparkPlan counted = source;
    if (source instanceof FileSourceScanExec scan
        && scan.supportsColumnar()
        && scan.relation().bucketSpec().isEmpty()) {
      // The same splits of the same files, with no columns to read: their footers have the counts.
      Seq<Attribute> partitionColumns =
          seq(list(scan.output()).subList(scan.requiredSchema().size(), scan.output().size()));
      counted =
          Trees.withField(
              Trees.withField(scan, "output", partitionColumns),
              "requiredSchema",
              new StructType());
    }
    RDD<Long> sizes =
        counted.supportsColumnar()
            ? Rdds.mapPartitions(
                counted.executeColumnar(),
                Long.class,
                (index, batches) -> Rdds.single(sum(batches, ColumnarBatch::numRows)))
            : Rdds.mapPartitions(
                counted.execute(), Long.class, (index, rows) -> Rdds.single(sum(rows, row -> 1)));
    return sizes.toJavaRDD().collect().stream().mapToLong(Long::longValue).toArray();
  }

  private static <T> long sum(scala.collection.Iterator<T> items, ToIntFunction<T> size) {
    long total = 0;
    while (items.hasNext()) {
      total += size.applyAsInt(items.next());
    }
    return total;
  }

  /** How many of the first k positions of a random order of all rows fall in each partition. */
  private long[] shares(long[] sizes) {
    long[] ends = sizes.clone();
    Arrays.parallelPrefix(ends, Long::sum);
    long total = LongStream.of(sizes).sum();
    if (k >= total) {
      return sizes;
    }
    long wanted = k;
    long base = seed;
    int tasks = (int) Math.min(MAX_TASKS, (k - 1) / POSITIONS_PER_TASK + 1);
    if (tasks == 1) {
      return histogram(ends, base, 0, k);
    }
    long step = (k - 1) / tasks + 1;
    return JavaSparkContext.fromSparkContext(sparkContext())
        .parallelize(LongStream.range(0, tasks).boxed().toList(), tasks)
        .map(task -> histogram(ends, base, task * step, Math.min(wanted, (task + 1) * step)))
        .reduce((a, b) -> IntStream.range(0, a.length).mapToLong(i -> a[i] + b[i]).toArray());
  }

  private static long[] histogram(long[] ends, long seed, long from, long to) {
    long[] counts = new long[ends.length];
    Permutation order = Permutation.of(ends[ends.length - 1], seed);
    visit(order, from, to, row -> counts[Search.countBelow(ends, ends.length, row + 1)]++);
    return counts;
  }

  /** As {@link Permutation#forEach}, but ends early if the task is cancelled. */
  private static void visit(Permutation order, long from, long to, LongConsumer visitor) {
    TaskContext task = TaskContext.get();
    for (long first = from; first < to; first += POSITIONS_PER_CHECK) {
      if (task != null) {
        task.killTaskIfInterrupted();
      }
      order.forEach(first, Math.min(to, first + POSITIONS_PER_CHECK), visitor);
    }
  }
}
