package io.gpufn.kernels.sort;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Search;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/** Cuts ordered rows into ranges of about equal size. */
public final class RangeBounds {
  private final RowOrder order;

  /** The first row of each range but the first. */
  private final Column bounds;

  /**
   * Chooses the cuts.
   *
   * @param weights the amount of input that each row of the sample stands for
   */
  public RangeBounds(RowOrder order, Column sample, double[] weights, int ranges) {
    this.order = order;
    double share = DoubleStream.of(weights).sum() / ranges;
    int[] cuts = new int[ranges - 1];
    int count = 0;
    double before = 0;
    for (int row : order.sort(sample)) {
      if (count < cuts.length && before >= share * (count + 1)) {
        cuts[count++] = row;
      }
      before += weights[row];
    }
    bounds = sample.take(cuts, count);
  }

  /** The range of each row. */
  public int[] rangesOf(Column rows) {
    int[] ranges = new int[rows.size()];
    if (bounds.size() == 0) {
      return ranges;
    }
    long[] prefixes = order.prefixes(rows, 0);
    long[] cuts = Arrays.copyOf(order.prefixes(bounds, 0), bounds.size());
    for (int row = 0; row < ranges.length; row++) {
      int below = Search.countBelow(cuts, cuts.length, prefixes[row]);
      ranges[row] =
          below < cuts.length && cuts[below] == prefixes[row] ? search(rows, row, below) : below;
    }
    return ranges;
  }

  private int search(Column rows, int row, int from) {
    int low = from;
    int high = bounds.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (order.compare(bounds, middle, rows, row, order.keys().size()) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
