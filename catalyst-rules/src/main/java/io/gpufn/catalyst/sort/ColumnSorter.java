package io.gpufn.catalyst.sort;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Sorts one task's rows in memory granted by Spark, spilling sorted runs when it grants no more.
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
  private @Nullable Column rows;
  private int[] positions = {};

  /** The chunks still to come, when no run was spilled before reading began. */
  private scala.collection.@Nullable Iterator<Column> unread;

  private @Nullable SpilledRun tail;

  public ColumnSorter(RowOrder order, TaskContext task) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
    this.order = order;
    this.task = task;
    task.addTaskCompletionListener((TaskCompletionListener) done -> close());
  }

  public void add(Column batch) {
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
      long held = getUsed();
      if (trigger == this || rows == null || unread == null) {
        return 0;
      }
      task.taskMetrics().incMemoryBytesSpilled(held);
      tail = new SpilledRun(unread, task);
      SpilledRun.Reader reader = tail.read();
      unread = Rdds.iterator(() -> reader.hasRows() ? reader.takeWhile(row -> true) : null);
      release();
      return held;
    }
  }

  private void sortPending() {
    rows = ColumnBuilder.concat(pending);
    pendingRows = 0;
    pending.clear();
    positions = order.sort(rows);
  }

  private void spillPending() {
    sortPending();
    task.taskMetrics().incMemoryBytesSpilled(getUsed());
    runs.add(new SpilledRun(chunksInMemory(0), task));
    release();
  }

  private void release() {
    rows = null;
    positions = new int[0];
    freeMemory(getUsed());
  }

  /** Ends the input. */
  public void finish() {
    if (pending.isEmpty()) {
      return;
    }
    if (hasSpilled()) {
      spillPending();
      return;
    }
    task.taskMetrics().incPeakExecutionMemory(getUsed());
    sortPending();
    // The operators above need memory too.
    freeMemory(
        getUsed()
            - Math.min(getUsed(), Objects.requireNonNull(rows).bytes() + 4L * positions.length));
  }

  public boolean hasSpilled() {
    return !runs.isEmpty();
  }

  /**
   * The sorted rows. If the sorter {@link #hasSpilled}, they can be read again, in the same chunks.
   * If not, rows that are equal in the first {@code tieKeys} keys, unless that is 0, share a chunk.
   */
  public scala.collection.Iterator<Column> chunks(int tieKeys) {
    if (hasSpilled()) {
      return merged();
    }
    unread = chunksInMemory(tieKeys);
    return Rdds.iterator(() -> {
      synchronized (runs) {
        return unread != null && unread.hasNext() ? unread.next() : null;
      }
    });
  }

  private scala.collection.Iterator<Column> chunksInMemory(int tieKeys) {
    AtomicInteger next = new AtomicInteger();
    return Rdds.iterator(() -> {
      int from = next.get();
      if (rows == null || from == positions.length) {
        return null;
      }
      long fitting = Math.min(CHUNK_ROWS, 1 + CHUNK_BYTES * rows.size() / (rows.bytes() + 1));
      int to = (int) Math.min(positions.length, from + fitting);
      while (tieKeys > 0
          && to < positions.length
          && order.compare(rows, positions[to], rows, positions[to - 1], tieKeys) == 0) {
        to++;
      }
      next.set(to);
      return rows.take(positions, from, to);
    });
  }

  /** Each chunk is whatever the runs' current chunks hold up to the least of their last rows. */
  private scala.collection.Iterator<Column> merged() {
    List<SpilledRun.Reader> readers = new ArrayList<>(runs.stream().map(SpilledRun::read).toList());
    int keys = order.keys().size();
    Comparator<Column> byLastRow = (a, b) -> order.compare(a, a.size() - 1, b, b.size() - 1, keys);
    return Rdds.iterator(() -> {
      readers.removeIf(reader -> !reader.hasRows());
      if (readers.isEmpty()) {
        return null;
      }
      Column limit = readers.stream().map(SpilledRun.Reader::chunk).min(byLastRow).orElseThrow();
      List<Column> parts =
          readers.stream()
              .map(reader ->
                  reader.takeWhile(row ->
                      order.compare(reader.chunk(), row, limit, limit.size() - 1, keys) <= 0))
              .toList();
      return order.sorted(ColumnBuilder.concat(parts));
    });
  }

  /** Frees the memory and the files; the task's end does so too. */
  public void close() {
    pending.clear();
    release();
    runs.forEach(SpilledRun::delete);
    runs.clear();
    unread = null;
    if (tail != null) {
      tail.delete();
    }
  }
}
