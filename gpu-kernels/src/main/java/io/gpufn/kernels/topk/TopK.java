package io.gpufn.kernels.topk;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.column.Search;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The best k scores of each list, best first, as structs of value and index.
 *
 * <p>To approximate, a row is dealt into bins and only each bin's best goes on. Each lap of the row
 * starts at a hashed bin, so that no sorted or periodic input crowds its winners into a few.
 *
 * @param aggregate false to return the bins' winners themselves, in bin order
 */
public record TopK(int k, float recall, boolean largest, boolean aggregate) implements Kernel {
  /** Below this k, or this reduction, an exact selection costs about as little as binning. */
  private static final int MIN_APPROXIMATE_K = 256;

  private static final int MIN_REDUCTION = 16;

  private static final long ROTATION_SEED = 0x746F706BL;

  public TopK {
    ReductionSize.check(k, recall);
  }

  /** Whether any row can be binned. */
  boolean mayBin() {
    return !aggregate || (k >= MIN_APPROXIMATE_K && recall < 1);
  }

  /** Rows that binning would shrink by less than this stay whole. */
  int minReduction() {
    return aggregate ? MIN_REDUCTION : 1;
  }

  /** The number of bins for a row of n; n itself means that the row is not binned. */
  public int bins(int n) {
    if (!mayBin()) {
      return n;
    }
    long size = Math.min(Math.max(ReductionSize.of(n, k, recall, 2, -1).size(), k), n);
    return size * minReduction() <= n ? (int) size : n;
  }

  @Override
  public Column run(Column... arguments) {
    Column rows = arguments[0];
    Column scores = rows.elements();
    int[][] winners = new int[rows.size()][];
    int[] offsets = new int[rows.size() + 1];
    for (int row = 0; row < rows.size(); row++) {
      winners[row] = winners(scores, rows.start(row), rows.end(row));
      offsets[row + 1] = offsets[row] + winners[row].length;
    }
    int count = offsets[rows.size()];
    int[] positions = new int[count];
    int[] indices = new int[count];
    for (int row = 0, at = 0; row < rows.size(); row++) {
      for (int position : winners[row]) {
        positions[at] = position;
        indices[at++] = position - rows.start(row);
      }
    }
    Column best =
        Column.struct(
            null, scores.take(positions, count), Column.flat(Kind.INT, count, indices, null));
    return Column.list(rows.size(), offsets, rows.nulls(), best);
  }

  /** The positions of the result for {@code scores[from, to)}. */
  public int[] winners(Column scores, int from, int to) {
    int bins = bins(to - from);
    if (aggregate && bins == to - from) {
      return Selection.best(scores, from, to, k, largest);
    }
    int[] winners = binWinners(scores, from, to, bins);
    if (!aggregate) {
      return winners;
    }
    // The selection breaks ties by position.
    Arrays.sort(winners);
    int[] best =
        Selection.best(scores.take(winners, winners.length), 0, winners.length, k, largest);
    Arrays.setAll(best, i -> winners[best[i]]);
    return best;
  }

  private int[] binWinners(Column scores, int from, int to, int bins) {
    long flip = largest ? 0 : -1;
    long[] bestKeys = new long[bins];
    int[] winners = new int[bins];
    Arrays.fill(bestKeys, Long.MIN_VALUE);
    Arrays.fill(winners, -1);
    // Once k bins reach this key, no later score at or below it can be among the best k.
    long floor = Long.MIN_VALUE;
    for (int lap = 0, i = from; i < to; lap++) {
      if (aggregate && Integer.bitCount(lap) == 1) {
        floor = Selection.nthLeast(bestKeys.clone(), bins, bins - k);
      }
      int firstBin = lap == 0 ? 0 : Hashing.below(Hashing.random(ROTATION_SEED, lap), bins);
      int start = i;
      int end = start + Math.min(bins, to - start);
      while (i < end) {
        long key = scores.orderKey(i) ^ flip;
        if (key <= floor && floor != Long.MIN_VALUE) {
          i = Search.firstBeyond(scores, floor ^ flip, largest, i + 1, end);
          continue;
        }
        int bin = firstBin - bins + (i - start);
        bin += bin < 0 ? bins : 0;
        if ((key > bestKeys[bin] || winners[bin] < 0) && !scores.isNull(i)) {
          bestKeys[bin] = key;
          winners[bin] = i;
        }
        i++;
      }
    }
    long least = floor;
    return IntStream.range(0, bins)
        .filter(bin -> winners[bin] >= 0 && bestKeys[bin] >= least)
        .map(bin -> winners[bin])
        .toArray();
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    return new TopKLaunch(this, scope, arguments[0]).run();
  }
}
