package io.gpufn.kernels.sort;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Search;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Cuts ordered rows into partitions of about equal size. A cut falls between groups unless a group
 * is larger than a partition. Such a group starts a partition of its own, so a partition that ends
 * inside a group holds no other.
 */
public final class RangeBounds implements Serializable {
  private static final long serialVersionUID = 1;

  private final RowOrder order;
  private final int groupKeys;
  private final int cutKeys;

  /** The first row of each partition but the first. */
  private final Column bounds;

  private final BitSet insideGroup = new BitSet();

  /**
   * Chooses the cuts.
   *
   * @param groupKeys how many of the order's keys make up the group
   * @param cutKeys how many keys a cut may look at; rows equal in these stay together
   * @param weights the amount of input that each row of the sample stands for
   */
  public RangeBounds(
      RowOrder order, int groupKeys, int cutKeys, Column sample, double[] weights, int partitions) {
    this.order = order;
    this.groupKeys = groupKeys;
    this.cutKeys = cutKeys;
    List<Integer> cuts = quantiles(sample, weights, partitions);
    IntStream.Builder chosen = IntStream.builder();
    int count = 0;
    for (int i = 0; i < cuts.size(); i++) {
      int cut = cuts.get(i);
      boolean likePrevious =
          i > 0 && order.compare(sample, cut, sample, cuts.get(i - 1), groupKeys) == 0;
      boolean likeNext =
          i + 1 < cuts.size()
              && order.compare(sample, cut, sample, cuts.get(i + 1), groupKeys) == 0;
      if (groupKeys > 0 && !likePrevious) {
        chosen.add(cut);
        count++;
      }
      if (cutKeys > groupKeys && (groupKeys == 0 || likePrevious || likeNext)) {
        chosen.add(cut);
        insideGroup.set(count++);
      }
    }
    bounds = sample.take(chosen.build().toArray(), count);
  }

  private List<Integer> quantiles(Column sample, double[] weights, int partitions) {
    double share = DoubleStream.of(weights).sum() / partitions;
    List<Integer> cuts = new ArrayList<>();
    double before = 0;
    for (int row : order.sort(sample)) {
      if (before >= share * (cuts.size() + 1) && cuts.size() + 1 < partitions) {
        cuts.add(row);
      }
      before += weights[row];
    }
    return cuts;
  }

  public int partitions() {
    return bounds.size() + 1;
  }

  /** Whether the partition's one group goes on in the next. */
  public boolean endsInsideGroup(int partition) {
    return insideGroup.get(partition);
  }

  /** A row of the group that {@link #endsInsideGroup} speaks of. */
  public Column groupAtEnd(int partition) {
    return bounds.slice(partition, partition + 1);
  }

  /** The partition of each row. */
  public int[] partitionsOf(Column rows) {
    int[] partitions = new int[rows.size()];
    if (bounds.size() == 0) {
      return partitions;
    }
    long[] prefixes = order.prefixes(rows, 0);
    long[] cuts = Arrays.copyOf(order.prefixes(bounds, 0), bounds.size());
    for (int row = 0; row < partitions.length; row++) {
      int below = Search.countBelow(cuts, cuts.length, prefixes[row]);
      partitions[row] =
          below < cuts.length && cuts[below] == prefixes[row] ? search(rows, row, below) : below;
    }
    return partitions;
  }

  private int search(Column rows, int row, int from) {
    int low = from;
    int high = bounds.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (order.compare(bounds, middle, rows, row, insideGroup.get(middle) ? cutKeys : groupKeys)
          <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
