package io.gpufn.kernels.onehot;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.column.Search;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.BitSet;
import java.util.function.Supplier;

/**
 * The position of the first largest score in each innermost list; NULL where nothing is hot.
 *
 * @param labelled whether rows must fit the labels of a {@link Vocabulary}
 */
public record OneCold(boolean labelled) implements Operation {
  private static final long NAN_KEY = Kind.orderKey(Double.NaN);
  private static final int NONE = -1;

  /** The number of labels, or -1. */
  public int labels(Supplier<Table> table) {
    return labelled ? ((Vocabulary) table.get()).size() : NONE;
  }

  @Override
  public Kernel kernel(Supplier<Table> table) {
    int labels = labels(table);
    return new Kernel() {
      @Override
      public Column run(Column... scores) {
        return scores[0].mapInner(scores[0].nesting() - 1, rows -> decode(rows, labels));
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... scores) {
        return DeviceColumns.mapInner(
            scope,
            scores[0],
            scores[0].nesting() - 1,
            rows -> OneColdLaunch.decode(scope, rows, labels));
      }
    };
  }

  private static Column decode(Column rows, int labels) {
    int[] positions = new int[rows.size()];
    BitSet nulls = new BitSet(0);
    for (int row = 0; row < positions.length; row++) {
      positions[row] =
          rows.isNull(row)
              ? NONE
              : position(rows.elements(), rows.start(row), rows.end(row), labels);
      if (positions[row] == NONE) {
        nulls.set(row);
      }
    }
    return Column.flat(Kind.INT, positions.length, positions, nulls);
  }

  /** The result for {@code scores[from, to)}, with -1 for NULL. */
  public static int position(Column scores, int from, int to, int labels) {
    if (labels != NONE && to - from != labels && to - from - 1 != labels) {
      throw new InvalidInputException(
          "scores", "have one element per label (" + labels + "), or one more", to - from);
    }
    int position = hottest(scores, from, to);
    return position == labels ? NONE : position;
  }

  private static int hottest(Column scores, int from, int to) {
    int best = Search.firstValid(scores, from, to);
    if (best == to) {
      return NONE;
    }
    long bestKey = scores.orderKey(best);
    for (int i = best; (i = Search.firstBeyond(scores, bestKey, true, i + 1, to)) < to; ) {
      best = i;
      bestKey = scores.orderKey(i);
    }
    boolean allZero = bestKey == 0 && Search.firstBeyond(scores, 0, false, from, to) == to;
    return allZero || (bestKey == NAN_KEY && scores.kind().isFloating()) ? NONE : best - from;
  }
}
