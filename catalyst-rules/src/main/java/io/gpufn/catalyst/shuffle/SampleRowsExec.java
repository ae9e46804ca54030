package io.gpufn.catalyst.shuffle;

import io.gpufn.bridge.Cancellation;
import io.gpufn.bridge.Errors;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.columnar.Held;
import io.gpufn.catalyst.tree.JavaSparkPlan;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.shuffle.Hypergeometric;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64NavigableMap;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Runs {@link SampleRows}. The last child is an exchange with a count of each partition, from which
 * each task works out its share of k. It draws that many of the rows that the exchange holds or,
 * where there is a child before it, of that child's rows.
 */
public final class SampleRowsExec extends JavaSparkPlan {
  private static final long serialVersionUID = 1;

  private final long k;
  private final long seed;
  private final Seq<SparkPlan> children;

  public SampleRowsExec(long k, long seed, Seq<SparkPlan> children) {
    this.k = k;
    this.seed = seed;
    this.children = children;
  }

  @Override
  public List<Object> fields() {
    return List.of(k, seed, children);
  }

  @Override
  public Seq<SparkPlan> children() {
    return children;
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> newChildren) {
    return new SampleRowsExec(k, seed, newChildren);
  }

  @Override
  public String nodeName() {
    return "GpuFnSampleRows";
  }

  @Override
  public Seq<Attribute> output() {
    return children.head().output();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Held<SampleRoutes.Count> held = new Held<>(children.last());
    if (children.size() == 1) {
      Draw draw = new Draw(k, seed, k);
      int fields = output().size();
      return held.read(
          InternalRow.class,
          senders -> {
            List<SampleRoutes.Count> counts = held.notes();
            return senders.flatMap(
                sender -> draw.rows(counts, sender, SampleRoutes.held(held.rows(sender), fields)));
          });
    }
    Draw draw = new Draw(k, seed, Long.MAX_VALUE);
    AtomicInteger partitions = new AtomicInteger();
    RDD<InternalRow> rows =
        RowCursor.over(
            children.head(),
            InternalRow.class,
            held::before,
            (partition, cursor) -> {
              List<SampleRoutes.Count> counts = held.notes();
              if (counts.size() != partitions.get()) {
                throw Errors.inputChanged(ShuffleCalls.SAMPLE);
              }
              return draw.rows(counts, partition, cursor);
            });
    partitions.set(rows.getNumPartitions());
    return rows;
  }

  /** {@code capacity} is that of the {@link Reservoir} that the rows have been through. */
  private record Draw(long k, long seed, long capacity) implements Serializable {
    scala.collection.Iterator<InternalRow> rows(
        List<SampleRoutes.Count> counts, int partition, RowCursor cursor) {
      long[] starts = new long[counts.size() + 1];
      Arrays.setAll(starts, i -> i == 0 ? 0 : starts[i - 1] + counts.get(i - 1).rows());
      SampleRoutes.Count own = counts.get(partition);
      Roaring64NavigableMap chosen = new Roaring64NavigableMap();
      SampleRoutes.reservoir(capacity, seed, partition)
          .choose(
              Hypergeometric.share(starts, partition, k, seed),
              own.rows(),
              own.kept(),
              chosen::addLong,
              Cancellation::check);
      LongIterator positions = chosen.getLongIterator();
      return Rdds.iterator(() -> {
        if (!positions.hasNext()) {
          return null;
        } else if (!cursor.moveTo(positions.next())) {
          throw Errors.inputChanged(ShuffleCalls.SAMPLE);
        }
        return cursor.row();
      });
    }
  }
}
