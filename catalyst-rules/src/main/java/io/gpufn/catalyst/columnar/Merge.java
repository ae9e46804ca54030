package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Merges sorted runs a chunk at a time. Of equal rows, those of an earlier run come first. */
final class Merge {
  private final RowOrder order;
  private final List<Run> runs = new ArrayList<>();

  Merge(RowOrder order, List<scala.collection.Iterator<Column>> sorted) {
    this.order = order;
    sorted.forEach(chunks -> runs.add(new Run(chunks)));
  }

  scala.collection.Iterator<Column> chunks() {
    return Rdds.iterator(this::next);
  }

  /** Whatever the runs' current chunks hold up to the least of their last rows. */
  private @Nullable Column next() {
    runs.removeIf(run -> !run.hasRows());
    if (runs.isEmpty()) {
      return null;
    }
    int first = 0;
    for (int i = 1; i < runs.size(); i++) {
      Column chunk = runs.get(i).chunk;
      first = compareWithLast(chunk, chunk.size() - 1, runs.get(first).chunk) < 0 ? i : first;
    }
    Column limit = runs.get(first).chunk;
    List<Column> parts = new ArrayList<>();
    for (Run run : runs) {
      // The limiting run's next chunk may hold more of its last row's equals.
      int greatest = parts.size() <= first ? 0 : -1;
      parts.add(run.takeWhile(row -> compareWithLast(run.chunk, row, limit) <= greatest));
    }
    return order.sorted(ColumnBuilder.concat(parts));
  }

  private int compareWithLast(Column rows, int row, Column others) {
    return order.compare(rows, row, others, others.size() - 1, order.keys().size());
  }

  private static final class Run {
    private final scala.collection.Iterator<Column> chunks;
    private Column chunk = Column.rows(0, List.of());
    private int position;

    Run(scala.collection.Iterator<Column> chunks) {
      this.chunks = chunks;
    }

    /** Moves to the next chunk if this one is used up. */
    boolean hasRows() {
      if (position == chunk.size() && chunks.hasNext()) {
        chunk = chunks.next();
        position = 0;
      }
      return position < chunk.size();
    }

    /** Consumes the chunk's next rows up to the first that fails a test, as all later ones do. */
    Column takeWhile(IntPredicate test) {
      int from = position;
      for (int high = chunk.size(); position < high; ) {
        int middle = (position + high) >>> 1;
        if (test.test(middle)) {
          position = middle + 1;
        } else {
          high = middle;
        }
      }
      return chunk.slice(from, position);
    }
  }
}
