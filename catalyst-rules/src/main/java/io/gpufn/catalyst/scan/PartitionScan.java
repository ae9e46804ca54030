package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.bridge.Errors;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.catalyst.exec.Batches;
import io.gpufn.catalyst.exec.ColumnEvaluator;
import io.gpufn.catalyst.sort.BlockShuffle;
import io.gpufn.catalyst.sort.ColumnSorter;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** What a task of {@link WindowScanExec} does with its partition. */
final class PartitionScan implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<RunningValue> values;
  private final List<List<ColumnEvaluator>> inputs;
  private final Batches batches;
  private final int columns;
  private final RowOrder order;
  private final int groupKeys;
  private final int orderKeys;

  PartitionScan(
      List<ScanWindowFunction> scans,
      Seq<Attribute> input,
      RowOrder order,
      int groupKeys,
      int orderKeys) {
    values = scans.stream().map(ScanWindowFunction::value).toList();
    inputs =
        scans.stream()
            .map(scan ->
                list(scan.children()).stream()
                    .map(each -> new ColumnEvaluator(each, input))
                    .toList())
            .toList();
    batches = new Batches(input);
    columns = input.size();
    this.order = order;
    this.groupKeys = groupKeys;
    this.orderKeys = orderKeys;
  }

  /**
   * How a partition starts.
   *
   * @param group a row of the group that earlier partitions have begun, if there is one
   * @param states that group's state in each scan
   * @param senders who must have sent the partition's rows, if other attempts might send others
   */
  record Entry(@Nullable Column group, List<Running> states, @Nullable Long senders)
      implements Serializable {
    static final Entry FRESH = new Entry(null, List.of(), null);

    Entry expecting(long expected) {
      return new Entry(group, states, expected);
    }
  }

  /** One summary per scan, and a hash of the task attempts that sent the rows. */
  record Summaries(List<Summary> scans, long senders) implements Serializable {}

  /** Passes each block's rows on, and returns the hash of their senders. */
  private static long receive(
      scala.collection.Iterator<BlockShuffle.Block> blocks, Consumer<Column> rows) {
    long senders = 0;
    while (blocks.hasNext()) {
      BlockShuffle.Block block = blocks.next();
      senders += Hashing.random(block.attempt(), 0);
      rows.accept(block.rows());
    }
    return senders;
  }

  private ChunkScan prepare(RunningValue value, int scan, Column rows, BitSet groupStarts) {
    ColumnarBatch batch = batches.toBatch(rows);
    List<Column> arguments = inputs.get(scan).stream().map(input -> input.evaluate(batch)).toList();
    return new ChunkScan(
        value,
        arguments,
        inputs.get(scan).stream().map(ColumnEvaluator::layout).toList(),
        groupStarts);
  }

  Summaries summarize(scala.collection.Iterator<BlockShuffle.Block> blocks) {
    List<Summary> summaries = values.stream().map(Summary::new).toList();
    Consumer<Column> add =
        rows -> {
          for (int scan = 0; scan < summaries.size(); scan++) {
            Summary summary = summaries.get(scan);
            ChunkScan chunk = prepare(summary.value(), scan, rows, new BitSet());
            naming(summary.value(), () -> summary.add(chunk));
          }
        };
    if (values.stream().allMatch(RunningValue::ignoresOrder)) {
      return new Summaries(summaries, receive(blocks, add));
    }
    ColumnSorter sorter = new ColumnSorter(order, TaskContext.get());
    long senders = receive(blocks, sorter::add);
    sorter.finish();
    Scala.asJava(sorter.chunks(0)).forEachRemaining(add);
    return new Summaries(summaries, senders);
  }

  private ColumnSorter sort(scala.collection.Iterator<BlockShuffle.Block> blocks, Entry entry) {
    ColumnSorter sorter = new ColumnSorter(order, TaskContext.get());
    long senders = receive(blocks, sorter::add);
    if (entry.senders != null && entry.senders != senders) {
      throw Errors.inputChanged(ScanCalls.SCAN);
    }
    sorter.finish();
    return sorter;
  }

  /** The states after the partition, by the plain loop. */
  Running[] endStates(scala.collection.Iterator<BlockShuffle.Block> blocks, Entry entry) {
    Cursor cursor = new Cursor(entry);
    sort(blocks, entry).chunks(0).foreach(cursor::scan);
    return cursor.states.toArray(Running[]::new);
  }

  /** The partition's rows in order, each with its results. */
  scala.collection.Iterator<Column> run(
      scala.collection.Iterator<BlockShuffle.Block> blocks, Entry entry) {
    ColumnSorter sorter = sort(blocks, entry);
    boolean peers = values.stream().anyMatch(RunningValue::peers);
    Iterator<List<Column>> tieEnds =
        peers && sorter.hasSpilled()
            ? tieEnds(sorter, entry).iterator()
            : Collections.emptyIterator();
    Cursor cursor = new Cursor(entry);
    scala.collection.Iterator<Column> chunks = sorter.chunks(peers ? orderKeys : 0);
    return Rdds.iterator(() -> {
      if (!chunks.hasNext()) {
        sorter.close();
        return null;
      }
      Column rows = chunks.next();
      List<Column> results = cursor.scan(rows);
      if (peers) {
        results = sharedByPeers(rows, results, tieEnds.hasNext() ? tieEnds.next() : List.of());
      }
      return Column.rows(
          rows.size(),
          Stream.concat(rows.fields().subList(0, columns).stream(), results.stream()).toList());
    });
  }

  /**
   * Gives tied rows the result of the last of them.
   *
   * @param lastTie the results at the end of the chunk's last tie, if that may be in a later chunk
   */
  private List<Column> sharedByPeers(Column rows, List<Column> results, List<Column> lastTie) {
    BitSet changes = order.changes(rows, orderKeys);
    if (changes.cardinality() == rows.size() - 1 && lastTie.isEmpty()) {
      return results;
    }
    int[] ends = new int[rows.size()];
    for (int row = ends.length - 1, end = lastTie.isEmpty() ? row : row + 1; row >= 0; row--) {
      ends[row] = end;
      end = changes.get(row) ? row - 1 : end;
    }
    List<Column> shared = new ArrayList<>(results);
    for (int scan = 0; scan < shared.size(); scan++) {
      if (values.get(scan).peers()) {
        Column own = results.get(scan);
        shared.set(
            scan,
            (lastTie.isEmpty() ? own : ColumnBuilder.concat(List.of(own, lastTie.get(scan))))
                .take(ends, ends.length));
      }
    }
    return shared;
  }

  /** A tie may be larger than memory, so a spilled partition is scanned once just to find these. */
  private List<List<Column>> tieEnds(ColumnSorter sorter, Entry entry) {
    List<List<Column>> ends = new ArrayList<>();
    Cursor cursor = new Cursor(entry);
    int openSince = 0;
    for (scala.collection.Iterator<Column> chunks = sorter.chunks(0); chunks.hasNext(); ) {
      Column rows = chunks.next();
      boolean continues = !ends.isEmpty() && cursor.isLike(rows, orderKeys);
      List<Column> results = cursor.scan(rows);
      int change = order.changes(rows, orderKeys).nextSetBit(0);
      if (continues) {
        Collections.fill(
            ends.subList(openSince, ends.size()),
            at(results, (change < 0 ? rows.size() : change) - 1));
      }
      if (!continues || change >= 0) {
        openSince = ends.size();
      }
      ends.add(at(results, rows.size() - 1));
    }
    return ends;
  }

  private static List<Column> at(List<Column> results, int row) {
    return results.stream().map(result -> result.slice(row, row + 1)).toList();
  }

  /** Runs the loop, giving its errors the function's name. */
  private static void naming(RunningValue value, Runnable loop) {
    try {
      loop.run();
    } catch (InvalidInputException e) {
      throw Errors.invalidValue(value.function(), e, value.type());
    } catch (ArithmeticException e) {
      throw Errors.overflow(value.function());
    }
  }

  /** The running values as chunks go by. */
  private final class Cursor {
    private final List<Running> states;
    private @Nullable Column previous;

    Cursor(Entry entry) {
      previous = entry.group;
      states =
          new ArrayList<>(
              previous == null ? Collections.nCopies(values.size(), Running.NONE) : entry.states);
    }

    /** Whether the chunk's first row equals the row before it in so many keys. */
    boolean isLike(Column rows, int keys) {
      return previous != null && order.compare(previous, previous.size() - 1, rows, 0, keys) == 0;
    }

    List<Column> scan(Column rows) {
      BitSet groupStarts = order.changes(rows, groupKeys);
      groupStarts.set(0, !isLike(rows, groupKeys));
      previous = rows;
      List<Column> results = new ArrayList<>();
      for (RunningValue value : values) {
        int scan = results.size();
        ChunkScan chunk = prepare(value, scan, rows, groupStarts);
        naming(
            value,
            () -> {
              ChunkScan.Scanned scanned = chunk.scan(states.get(scan));
              states.set(scan, scanned.end());
              results.add(chunk.results(scanned));
            });
      }
      return results;
    }
  }
}
