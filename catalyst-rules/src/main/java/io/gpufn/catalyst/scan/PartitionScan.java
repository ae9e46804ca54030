package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Cancellation;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.sort.RowOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Scans sorted chunks as they go by.
 *
 * <p>A chunk that fails is scanned again in halves. So an error is raised only once every row
 * before it has been passed on, as in Spark, and a chunk whose results are too large is cut down to
 * size.
 */
final class PartitionScan {
  private final WindowScans scans;
  private final RowOrder order;
  private final int groupKeys;
  private final int columns;
  private final ChunkQueue chunks;

  /** The state of each scan after the rows so far; empty before the first. */
  private List<Running> states;

  private @Nullable Column previous;

  /** The states at the end of the tie that the rows so far ended inside; else empty. */
  private List<Running> openTie = List.of();

  /** A failure that some of a chunk's rows would not have met. */
  private static final class ChunkFailure extends Exception {
    private static final long serialVersionUID = 1;

    ChunkFailure(RuntimeException cause) {
      super(null, cause, false, false);
    }
  }

  /**
   * Prepares the scan.
   *
   * @param groupKeys how many of the order's keys make up the group
   * @param columns how many fields of the chunks are passed on
   * @param entering the states that earlier partitions leave to this one, if there are any
   */
  PartitionScan(
      WindowScans scans,
      RowOrder order,
      int groupKeys,
      int columns,
      scala.collection.Iterator<Column> sorted,
      List<Running> entering) {
    this.scans = scans;
    this.order = order;
    this.groupKeys = groupKeys;
    this.columns = columns;
    chunks = new ChunkQueue(sorted);
    states = entering;
  }

  /** The next rows, each with its results; null at the end. */
  @Nullable Column next() {
    for (Column rows; (rows = chunks.poll()) != null; ) {
      Cancellation.check();
      try {
        return scan(rows);
      } catch (ChunkFailure failure) {
        if (rows.size() == 1) {
          throw (RuntimeException) Objects.requireNonNull(failure.getCause());
        }
        chunks.push(rows.slice(rows.size() / 2, rows.size()));
        chunks.push(rows.slice(0, rows.size() / 2));
      }
    }
    return null;
  }

  /** Reading chunks is not repeatable, and so stays outside of this. */
  private static <T> T repeatable(Supplier<T> work) throws ChunkFailure {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw new ChunkFailure(e);
    }
  }

  private Column scan(Column rows) throws ChunkFailure {
    BitSet groupStarts = order.changes(rows, groupKeys);
    groupStarts.set(
        0, states.isEmpty() || (previous != null && !continues(previous, rows, groupKeys)));
    List<ChunkScan> loops = new ArrayList<>();
    List<ChunkScan.Scanned> scanned = new ArrayList<>();
    for (RunningValue value : scans.values()) {
      int scan = loops.size();
      loops.add(repeatable(() -> scans.prepare(scan, value, rows, groupStarts)));
      Running start = states.isEmpty() ? Running.NONE : states.get(scan);
      scanned.add(repeatable(() -> value.naming(() -> loops.get(scan).scan(start))));
    }
    List<Running> after = scanned.stream().map(ChunkScan.Scanned::end).toList();
    List<Running> tieEnd = List.of();
    BitSet tieStarts = new BitSet();
    if (scans.values().stream().anyMatch(RunningValue::peers)) {
      tieStarts = order.changes(rows, order.keys().size());
      if (isTied(rows, chunks.peek())) {
        tieEnd = tieStarts.isEmpty() && !openTie.isEmpty() ? openTie : lookAhead(rows, after);
      }
    }

    List<Column> fields = new ArrayList<>(rows.firstFields(columns).fields());
    for (RunningValue value : scans.values()) {
      int scan = fields.size() - columns;
      if (value.peers()) {
        loops
            .get(scan)
            .shareAmongPeers(
                scanned.get(scan), tieStarts, (tieEnd.isEmpty() ? after : tieEnd).get(scan));
      }
      fields.add(
          repeatable(() -> {
            Limits.requireSmallBatch(
                fields.stream().skip(columns).mapToLong(Column::bytes).sum(), rows.size());
            return value.naming(() -> loops.get(scan).results(scanned.get(scan)));
          }));
    }
    states = after;
    openTie = tieEnd;
    previous = rows;
    return Column.rows(rows.size(), fields);
  }

  /** The states at the end of the tie that goes on past {@code rows}. */
  private List<Running> lookAhead(Column rows, List<Running> after) throws ChunkFailure {
    int keys = order.keys().size();
    scala.collection.Iterator<Column> ahead =
        chunks.preview(
            next -> order.compare(rows, rows.size() - 1, next, next.size() - 1, keys) == 0);
    List<Running> reached = after;
    while (ahead.hasNext()) {
      Cancellation.check();
      Column next = ahead.next();
      if (isTied(rows, next)) {
        int end = order.changes(next, keys).nextSetBit(0);
        List<Running> before = reached;
        reached =
            repeatable(() ->
                scans.after(end < 0 ? next : next.slice(0, end), before, RunningValue::peers));
      }
    }
    return reached;
  }

  private boolean isTied(Column rows, @Nullable Column next) {
    return next != null && continues(rows, next, order.keys().size());
  }

  /** Whether the first row of {@code next} equals the last of {@code rows} in so many keys. */
  private boolean continues(Column rows, Column next, int keys) {
    return order.compare(rows, rows.size() - 1, next, 0, keys) == 0;
  }
}
