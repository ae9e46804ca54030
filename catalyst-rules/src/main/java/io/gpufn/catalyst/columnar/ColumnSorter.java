package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one task's rows in memory granted by Spark, spilling sorted runs when it grants no more.
 * Equal rows keep their order.
 */
public final class ColumnSorter extends MemoryConsumer {
  /** What {@link RowOrder#sort} needs per row. */
  private static final int SORT_BYTES_PER_ROW = 24;

  /** Far below the 2 GiB that one of a column's arrays can hold. */
  private static final long MAX_RUN_BYTES = 1 << 30;

  private static final int CHUNK_ROWS = 1 << 14;
  private static final long CHUNK_BYTES = 1 << 20;

  private final RowOrder order;
  private final TaskContext task;
  private final List<Column> pending = new ArrayList<>();
  private final List<SpilledRun> runs = new ArrayList<>();
  private final int maxRunRows = SQLConf.get().windowExecBufferSpillThreshold();
  private long pendingRows;

  /** The sorted chunks still to come, once the input has ended. */
  private scala.collection.Iterator<Column> unread = Rdds.none();

  private boolean readsFromMemory;

  private ColumnSorter(RowOrder order, TaskContext task) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
    this.order = order;
    this.task = task;
  }

  /** Reads all batches, and returns their rows in order, in chunks of a bounded size. */
  public static scala.collection.Iterator<Column> sort(
      scala.collection.Iterator<Column> batches, RowOrder order) {
    ColumnSorter sorter = new ColumnSorter(order, TaskContext.get());
    sorter.task.addTaskCompletionListener((TaskCompletionListener) _ -> sorter.close());
    Scala.asJava(batches).forEachRemaining(sorter::add);
    sorter.finish();
    return Rdds.iterator(sorter::next);
  }

  private void add(Column batch) {
    // Joining the batches holds them twice for a moment.
    long needed = 2 * batch.bytes() + (long) SORT_BYTES_PER_ROW * batch.size();
    boolean granted = acquireMemory(needed) == needed;
    pending.add(batch);
    pendingRows += batch.size();
    if (!granted || getUsed() > MAX_RUN_BYTES || pendingRows > maxRunRows) {
      spillPending();
    }
  }

  /** Another operator of the task needs memory: the rows not yet read move to disk. */
  @Override
  public long spill(long size, MemoryConsumer trigger) {
    synchronized (runs) {
      if (!readsFromMemory) {
        return 0;
      }
      long held = getUsed();
      readsFromMemory = false;
      unread = spill(unread).read();
      return held;
    }
  }

  private SpilledRun spill(scala.collection.Iterator<Column> sorted) {
    runs.add(new SpilledRun(sorted));
    task.taskMetrics().incMemoryBytesSpilled(getUsed());
    freeMemory(getUsed());
    return runs.getLast();
  }

  private void spillPending() {
    if (!pending.isEmpty()) {
      spill(sortPending());
    }
  }

  private scala.collection.Iterator<Column> sortPending() {
    Column rows = ColumnBuilder.concat(pending);
    pendingRows = 0;
    pending.clear();
    task.taskMetrics().incPeakExecutionMemory(runs.isEmpty() ? getUsed() : 0);
    int[] positions = order.sort(rows, task::killTaskIfInterrupted);
    // The operators above need memory too.
    freeMemory(Math.max(0, getUsed() - rows.bytes() - (long) Integer.BYTES * positions.length));
    AtomicInteger next = new AtomicInteger();
    return Rdds.iterator(() ->
        next.get() == positions.length
            ? null
            : rows.take(
                positions, next.get(), next.updateAndGet(from -> chunkEnd(rows, positions, from))));
  }

  private static int chunkEnd(Column rows, int[] positions, int from) {
    long fitting = Math.min(CHUNK_ROWS, 1 + CHUNK_BYTES * rows.size() / (rows.bytes() + 1));
    int limit = (int) Math.min(positions.length, from + fitting);
    if (rows.hasFixedSize()) {
      return limit;
    }
    // The long values may all sort to one place.
    int to = from;
    for (long bytes = 0; to < limit && bytes < 2 * CHUNK_BYTES; to++) {
      bytes += rows.bytes(positions[to], positions[to] + 1);
    }
    return to;
  }

  private void finish() {
    if (!runs.isEmpty()) {
      spillPending();
      unread = new Merge(order, runs.stream().map(SpilledRun::read).toList()).chunks();
    } else if (!pending.isEmpty()) {
      unread = sortPending();
      readsFromMemory = true;
    }
  }

  private @Nullable Column next() {
    task.killTaskIfInterrupted();
    synchronized (runs) {
      if (unread.hasNext()) {
        return unread.next();
      }
      close();
      return null;
    }
  }

  private void close() {
    synchronized (runs) {
      pending.clear();
      unread = Rdds.none();
      readsFromMemory = false;
      runs.forEach(SpilledRun::close);
      runs.clear();
      freeMemory(getUsed());
    }
  }
}
