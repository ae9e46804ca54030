package io.gpufn.kernels.sort;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.Arrays;
import java.util.Comparator;

/**
 * A stable most-significant-digit radix sort of row positions. It sorts by one 64-bit word at a
 * time, and looks at the next word or key only among rows that are tied so far.
 */
final class RadixSort {
  /** More buckets than this would thrash the cache while scattering. */
  private static final int MAX_DIGIT_BITS = 11;

  private static final int INSERTION_LIMIT = 24;

  /** Values with a longer common prefix are compared whole. */
  private static final int MAX_DEPTH = 32;

  private final RowOrder order;
  private final Column rows;
  private final Runnable checkCancelled;
  private final int[] positions;
  private final long[] words;
  private final int[] sparePositions;
  private final long[] spareWords;

  RadixSort(RowOrder order, Column rows, Runnable checkCancelled) {
    this.checkCancelled = checkCancelled;
    this.order = order;
    this.rows = rows;
    positions = new int[rows.size()];
    Arrays.setAll(positions, row -> row);
    words = new long[positions.length];
    sparePositions = new int[positions.length];
    spareWords = new long[positions.length];
  }

  int[] sort() {
    sortByKey(0, positions.length, 0);
    return positions;
  }

  private void sortByKey(int from, int to, int keyIndex) {
    if (to - from < 2 || keyIndex == order.keys().size()) {
      return;
    }
    RowOrder.Key key = order.keys().get(keyIndex);
    Column column = rows.child(key.field());
    int nulls = column.nulls() == null ? 0 : separateNulls(column, key.nullsFirst(), from, to);
    int firstNull = key.nullsFirst() ? from : to - nulls;
    sortByKey(firstNull, firstNull + nulls, keyIndex + 1);
    int firstValue = key.nullsFirst() ? from + nulls : from;
    sortByWord(firstValue, firstValue + (to - from - nulls), keyIndex, 0);
  }

  /** Returns the number of NULLs. */
  private int separateNulls(Column column, boolean nullsFirst, int from, int to) {
    int front = from;
    int back = from;
    for (int i = from; i < to; i++) {
      if (column.isNull(positions[i]) == nullsFirst) {
        positions[front++] = positions[i];
      } else {
        sparePositions[back++] = positions[i];
      }
    }
    System.arraycopy(sparePositions, from, positions, front, back - from);
    return (nullsFirst ? front : back) - from;
  }

  private void sortByWord(int from, int to, int keyIndex, int depth) {
    if (depth == MAX_DEPTH) {
      Comparator<Integer> whole =
          (a, b) -> {
            checkCancelled.run();
            return order.compare(rows, a, rows, b, order.keys().size());
          };
      int[] sorted =
          Arrays.stream(positions, from, to).boxed().sorted(whole).mapToInt(row -> row).toArray();
      System.arraycopy(sorted, 0, positions, from, sorted.length);
      return;
    }
    RowOrder.Key key = order.keys().get(keyIndex);
    Column column = rows.child(key.field());
    long flip = key.descending() ? -1 : 0;
    checkCancelled.run();
    loadWords(column, depth, flip, from, to);
    sortWords(from, to);
    for (int start = from, end; start < to; start = end) {
      long word = words[start];
      end = start + 1;
      while (end < to && words[end] == word) {
        end++;
      }
      if (end - start == 1) {
        continue;
      }
      if (column.kind() == Kind.BYTES && RowOrder.continues(word ^ flip)) {
        sortByWord(start, end, keyIndex, depth + 1);
      } else {
        sortByKey(start, end, keyIndex + 1);
      }
    }
  }

  private void loadWords(Column column, int depth, long flip, int from, int to) {
    if (column.data() instanceof long[] longs) {
      for (int i = from; i < to; i++) {
        words[i] = longs[positions[i]] ^ flip;
      }
    } else if (column.kind() == Kind.BYTES) {
      for (int i = from; i < to; i++) {
        words[i] = RowOrder.word(column, positions[i], depth) ^ flip;
      }
    } else {
      for (int i = from; i < to; i++) {
        words[i] = column.orderKey(positions[i]) ^ flip;
      }
    }
  }

  /** Digits are taken from the range that the words really span, so no pass is wasted. */
  private void sortWords(int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insertionSort(from, to);
      return;
    }
    checkCancelled.run();
    long least = words[from];
    long greatest = least;
    for (int i = from + 1; i < to; i++) {
      least = Math.min(least, words[i]);
      greatest = Math.max(greatest, words[i]);
    }
    int rangeBits = Long.SIZE - Long.numberOfLeadingZeros(greatest - least);
    if (rangeBits == 0) {
      return;
    }
    int sizeBits = Integer.SIZE - Integer.numberOfLeadingZeros(to - from);
    int digitBits =
        Math.min(rangeBits, Math.min(sizeBits + 1, sizeBits <= 13 ? 14 : MAX_DIGIT_BITS));
    int shift = rangeBits - digitBits;
    int[] ends = scatter(from, to, least, shift, 1 << digitBits);
    if (shift == 0) {
      return;
    }
    // Small buckets are left to one insertion sort of their whole stretch, which has few branches.
    int unsorted = from;
    int start = from;
    for (int end : ends) {
      if (end - start > INSERTION_LIMIT) {
        insertionSort(unsorted, start);
        sortWords(start, end);
        unsorted = end;
      }
      start = end;
    }
    insertionSort(unsorted, to);
  }

  /** Returns where each bucket ends. */
  private int[] scatter(int from, int to, long least, int shift, int buckets) {
    int[] next = new int[buckets];
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - least) >>> shift)]++;
    }
    for (int bucket = 0, start = from; bucket < buckets; bucket++) {
      int count = next[bucket];
      next[bucket] = start;
      start += count;
    }
    // Working at the front of the spare arrays keeps small ranges in cache.
    for (int i = from; i < to; i++) {
      int at = next[(int) ((words[i] - least) >>> shift)]++ - from;
      spareWords[at] = words[i];
      sparePositions[at] = positions[i];
    }
    System.arraycopy(spareWords, 0, words, from, to - from);
    System.arraycopy(sparePositions, 0, positions, from, to - from);
    return next;
  }

  private void insertionSort(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      if (word < words[i - 1]) {
        int position = positions[i];
        int at = i;
        for (; at > from && words[at - 1] > word; at--) {
          words[at] = words[at - 1];
          positions[at] = positions[at - 1];
        }
        words[at] = word;
        positions[at] = position;
      }
    }
  }
}
