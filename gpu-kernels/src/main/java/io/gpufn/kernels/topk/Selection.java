package io.gpufn.kernels.topk;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.column.Search;
import io.gpufn.kernels.sort.RowOrder;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Exact selection in one pass. Candidates gather in a buffer that is cut back to the best k
 * whenever it fills, so most scores lose one comparison, and even rising ones cost constant time
 * each.
 */
public final class Selection {
  private static final int MIN_SLACK = 24;

  /** Up to this k, moving a newcomer into its place costs less than cutting a buffer back. */
  private static final int MAX_INSERTED = 16;

  private final int k;
  private final long[] keys;
  private final int[] positions;
  private final long[] scratch;
  private int size;

  private Selection(int k, int n) {
    int capacity = (int) Math.min(n, (long) k + Math.max(k, MIN_SLACK));
    this.k = k;
    keys = new long[capacity];
    positions = new int[capacity];
    scratch = new long[capacity];
  }

  /**
   * The positions of the best k of {@code scores[from, to)}, best first; ties go to the earlier.
   */
  public static int[] best(Column scores, int from, int to, int k, boolean largest) {
    if (Math.min(k, to - from) <= MAX_INSERTED) {
      return byInsertion(scores, from, to, Math.min(k, to - from), largest);
    }
    Selection selection = new Selection(k, to - from);
    // Flipped so that the best key is the least.
    long flip = largest ? -1 : 0;
    int i = Search.firstValid(scores, from, to);
    for (; i < to && !selection.isFull(); i = Search.firstValid(scores, i + 1, to)) {
      selection.add(scores.orderKey(i) ^ flip, i);
    }
    while (i < to) {
      long worst = selection.cut() ^ flip;
      while (!selection.isFull() && (i = Search.firstBeyond(scores, worst, largest, i, to)) < to) {
        selection.add(scores.orderKey(i) ^ flip, i);
        i++;
      }
    }

    return selection.sorted();
  }

  private static int[] byInsertion(Column scores, int from, int to, int k, boolean largest) {
    long flip = largest ? -1 : 0;
    long[] keys = new long[k];
    int[] positions = new int[k];
    int size = 0;
    for (int i = Search.firstValid(scores, from, to); i < to; ) {
      long key = scores.orderKey(i) ^ flip;
      int at = size < k ? size++ : k - 1;
      for (; at > 0 && keys[at - 1] > key; at--) {
        keys[at] = keys[at - 1];
        positions[at] = positions[at - 1];
      }
      keys[at] = key;
      positions[at] = i;
      i =
          size < k
              ? Search.firstValid(scores, i + 1, to)
              : Search.firstBeyond(scores, keys[k - 1] ^ flip, largest, i + 1, to);
    }
    return size < k ? Arrays.copyOf(positions, size) : positions;
  }

  private boolean isFull() {
    return size == keys.length;
  }

  private void add(long key, int position) {
    keys[size] = key;
    positions[size++] = position;
  }

  /** Keeps the best k, still in order of position, and returns the worst key among them. */
  private long cut() {
    System.arraycopy(keys, 0, scratch, 0, size);
    long worst = nthLeast(scratch, size, k - 1);
    int ties = k;
    for (int i = 0; i < size; i++) {
      ties -= keys[i] < worst ? 1 : 0;
    }
    int count = size;
    size = 0;
    for (int i = 0; i < count; i++) {
      if (keys[i] < worst || (keys[i] == worst && ties-- > 0)) {
        add(keys[i], positions[i]);
      }
    }
    return worst;
  }

  /** The sort is stable, and the candidates are in order of position. */
  private int[] sorted() {
    int[] order = RowOrder.ascending(Column.flat(Kind.LONG, size, keys, null));
    int[] best = new int[Math.min(k, size)];
    Arrays.setAll(best, i -> positions[order[i]]);
    return best;
  }

  /** Quickselect: the value that would be at index n if the first {@code size} were sorted. */
  static long nthLeast(long[] values, int size, int n) {
    int low = 0;
    int high = size - 1;
    while (low < high) {
      long pivot = values[ThreadLocalRandom.current().nextInt(low, high + 1)];
      int left = low;
      int right = high;
      while (left <= right) {
        while (values[left] < pivot) {
          left++;
        }
        while (values[right] > pivot) {
          right--;
        }
        if (left <= right) {
          long swapped = values[left];
          values[left++] = values[right];
          values[right--] = swapped;
        }
      }
      if (n <= right) {
        high = right;
      } else if (n >= left) {
        low = left;
      } else {
        break;
      }
    }
    return values[n];
  }
}
