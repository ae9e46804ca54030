package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Keeps the first k rows of each group of a sorted partition. */
final class FinalSelection implements Serializable {
  private static final long serialVersionUID = 1;

  private final RowOrder order;
  private final long k;
  private final SelectBest.Shape shape;
  private final List<Layout> layouts;
  private final List<Integer> groupFields;
  private final List<Integer> keyFields;

  FinalSelection(
      RowOrder order,
      long k,
      SelectBest.Shape shape,
      Seq<Attribute> input,
      Seq<Attribute> groups,
      Seq<Expression> keys) {
    this.order = order;
    this.k = k;
    this.shape = shape;
    layouts = list(input).stream().map(column -> Layout.of(column.dataType())).toList();
    groupFields = list(groups).stream().map(group -> Trees.ordinal(group, input)).toList();
    keyFields = list(keys).stream().map(key -> Trees.ordinal(key, input)).toList();
  }

  scala.collection.Iterator<Column> run(scala.collection.Iterator<Column> sorted) {
    scala.collection.Iterator<Column> ranked =
        sorted.map(new Ranker()::keepFirstK).filter(rows -> rows.size() > 0);
    return shape == SelectBest.Shape.ARRAYS ? Rdds.iterator(new Collector(ranked)::next) : ranked;
  }

  /** Numbers the rows of each group as chunks go by. */
  private final class Ranker {
    private @Nullable Column previous;
    private long rank;

    /** The input's columns, then the rank. */
    Column keepFirstK(Column rows) {
      int groupKeys = groupFields.size();
      BitSet starts = order.changes(rows, groupKeys);
      starts.set(
          0,
          previous == null
              || order.compare(previous, previous.size() - 1, rows, 0, groupKeys) != 0);
      int[] kept = new int[rows.size()];
      int[] ranks = new int[rows.size()];
      int count = 0;
      for (int row = 0; row < rows.size(); row++) {
        rank = starts.get(row) ? 1 : rank + 1;
        if (shape == SelectBest.Shape.DISTINCT_ROWS && rank > 1 && rank - 1 <= k) {
          requireDistinct(rows, row);
        }
        if (rank <= k) {
          kept[count] = row;
          ranks[count++] = (int) Math.min(rank, Integer.MAX_VALUE);
        }
      }
      previous = rows;
      Column columns = rows.firstFields(layouts.size());
      List<Column> fields =
          new ArrayList<>((count == rows.size() ? columns : columns.take(kept, count)).fields());
      fields.add(Column.flat(Kind.INT, count, ranks, null));
      return Column.rows(count, fields);
    }

    private void requireDistinct(Column rows, int row) {
      Column before = row > 0 ? rows : Objects.requireNonNull(previous);
      if (order.compare(before, (row > 0 ? row : before.size()) - 1, rows, row, order.keys().size())
          == 0) {
        // The first sort key is the random priority.
        String key =
            keyFields.stream()
                .skip(1)
                .map(field ->
                    Errors.sql(
                        layouts.get(field).value(rows.child(field), row),
                        layouts.get(field).type()))
                .collect(Collectors.joining(", "));
        throw Errors.invalidValue(
            ShuffleCalls.SAMPLE, "`key` must be unique, but got " + key + " twice");
      }
    }
  }

  /** Folds ranked rows into one row per group. */
  private final class Collector {
    private final scala.collection.Iterator<Column> ranked;

    /** The rows of the last group seen, which may go on in the next chunk. */
    private final List<Column> open = new ArrayList<>();

    private boolean owesEmptyRow = groupFields.isEmpty();

    Collector(scala.collection.Iterator<Column> ranked) {
      this.ranked = ranked;
    }

    @Nullable Column next() {
      while (ranked.hasNext()) {
        Column rows = ranked.next();
        int lastStart = rows.size() - (int) rank(rows, rows.size() - 1);
        if (lastStart < 0 || (lastStart == 0 && open.isEmpty())) {
          open.add(rows);
          continue;
        }
        open.add(rows.slice(0, lastStart));
        Column finished = fold();
        open.add(rows.slice(lastStart, rows.size()));
        return finished;
      }
      if (!open.isEmpty()) {
        return fold();
      }
      boolean owed = owesEmptyRow;
      owesEmptyRow = false;
      List<Column> noKeys =
          keyFields.stream().map(field -> layouts.get(field).newBuilder(0).build()).toList();
      return owed
          ? Column.rows(1, List.of(Column.list(1, new int[2], null, Column.rows(0, noKeys))))
          : null;
    }

    private long rank(Column rows, int row) {
      return rows.child(layouts.size()).bits(row);
    }

    private Column fold() {
      Column rows = ColumnBuilder.concat(List.copyOf(open));
      open.clear();
      owesEmptyRow = false;
      Column scores = rows.child(keyFields.get(0));
      int[] starts = new int[rows.size()];
      int[] offsets = new int[rows.size() + 1];
      int[] scored = new int[rows.size()];
      int groups = 0;
      int count = 0;
      for (int row = 0; row < rows.size(); row++) {
        if (rank(rows, row) == 1) {
          starts[groups++] = row;
        }
        scored[count] = row;
        count += scores.isNull(row) ? 0 : 1;
        offsets[groups] = count;
      }
      List<Column> fields = new ArrayList<>();
      for (int field : groupFields) {
        fields.add(rows.child(field).take(starts, groups));
      }
      Column winners = Column.rows(rows.size(), keyFields.stream().map(rows::child).toList());
      fields.add(
          Column.list(
              groups, offsets, null, count == rows.size() ? winners : winners.take(scored, count)));
      return Column.rows(groups, fields);
    }
  }
}
