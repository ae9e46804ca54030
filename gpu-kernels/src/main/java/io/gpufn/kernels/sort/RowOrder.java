package io.gpufn.kernels.sort;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.Entries;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** An order of the rows of a struct column, by fields that are of fixed width or bytes. */
public record RowOrder(List<Key> keys) implements Serializable {
  private static final int BYTES_PER_WORD = 7;

  /** One field to order by. */
  public record Key(int field, boolean descending, boolean nullsFirst) implements Serializable {
    public static Key ascending(int field) {
      return new Key(field, false, true);
    }
  }

  /** Compares two rows by the first {@code keyCount} keys. */
  public int compare(Column rows, int row, Column others, int other, int keyCount) {
    for (int i = 0; i < keyCount; i++) {
      Key key = keys.get(i);
      Column a = rows.child(key.field);
      Column b = others.child(key.field);
      int order;
      if (a.isNull(row) || b.isNull(other)) {
        order = Boolean.compare(a.isNull(row) != key.nullsFirst, b.isNull(other) != key.nullsFirst);
      } else {
        order = key.descending ? b.compare(other, a, row) : a.compare(row, b, other);
      }
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  /** One long per row that ascends with one key. Rows with equal longs may still differ in it. */
  @SuppressWarnings("ReferenceEquality") // The column's own array must not be written to.
  public long[] prefixes(Column rows, int keyIndex) {
    Key key = keys.get(keyIndex);
    Column column = rows.child(key.field);
    long[] prefixes;
    if (column.kind() == Kind.BYTES) {
      prefixes = new long[column.size()];
      Arrays.setAll(prefixes, row -> word(column, row, 0));
    } else {
      prefixes = column.orderKeys();
    }
    BitSet nulls = column.nulls();
    if (!key.descending && nulls == null) {
      return prefixes;
    }
    long[] adjusted = prefixes == column.data() ? new long[column.size()] : prefixes;
    long flip = key.descending ? -1 : 0;
    for (int row = 0; row < column.size(); row++) {
      adjusted[row] = prefixes[row] ^ flip;
    }
    if (nulls != null) {
      nulls.stream()
          .forEach(row -> adjusted[row] = key.nullsFirst ? Long.MIN_VALUE : Long.MAX_VALUE);
    }
    return adjusted;
  }

  /** Seven bytes of a value from {@code depth} words in, then how many are left, up to eight. */
  static long word(Column column, int row, int depth) {
    byte[] bytes = (byte[]) column.data();
    int from = column.start(row) + depth * BYTES_PER_WORD;
    int left = column.end(row) - from;
    long word = 0;
    for (int i = 0; i < BYTES_PER_WORD; i++) {
      word = word << Byte.SIZE | (i < left ? bytes[from + i] & 0xFF : 0);
    }
    return (word << Byte.SIZE | Math.min(left, BYTES_PER_WORD + 1)) ^ Long.MIN_VALUE;
  }

  /** Whether values with this {@link #word} have more bytes. */
  static boolean continues(long word) {
    return (word & 0xFF) > BYTES_PER_WORD;
  }

  /**
   * The rows, after the first, that differ from the one before in the first {@code keyCount} keys.
   */
  public BitSet changes(Column rows, int keyCount) {
    long[] changed = new long[(rows.size() + 63) >>> 6];
    for (Key key : keys.subList(0, keyCount)) {
      Column column = rows.child(key.field);
      if (column.kind() == Kind.BYTES || column.nulls() != null) {
        for (int row = 1; row < rows.size(); row++) {
          changed[row >>> 6] |= (column.same(row, column, row - 1) ? 0L : 1L) << row;
        }
      } else {
        long[] words = column.orderKeys();
        for (int row = 1; row < rows.size(); row++) {
          long difference = words[row] ^ words[row - 1];
          changed[row >>> 6] |= (difference | -difference) >>> 63 << row;
        }
      }
    }
    return BitSet.valueOf(changed);
  }

  /** A hash of each row's first {@code keyCount} keys; for one key of fixed width, a bijection. */
  public long[] hashes(Column rows, int keyCount) {
    long[] hashes = new long[rows.size()];
    for (Key key : keys.subList(0, keyCount)) {
      Column column = rows.child(key.field);
      long[] words = Entries.words(column, 0);
      for (int row = 0; row < hashes.length; row++) {
        hashes[row] = Hashing.mix(hashes[row] + (column.isNull(row) ? Hashing.GOLDEN : words[row]));
      }
    }
    return hashes;
  }

  /** The rows' positions in this order; equal rows keep theirs. */
  public int[] sort(Column rows) {
    return sort(rows, () -> {});
  }

  /** The same, for a sort that may take long: {@code checkCancelled} ends it by throwing. */
  public int[] sort(Column rows, Runnable checkCancelled) {
    return new RadixSort(this, rows, checkCancelled).sort();
  }

  /**
   * The positions of a flat column's values, ascending and NULLs first; equal ones keep their
   * order.
   */
  public static int[] ascending(Column values) {
    return new RowOrder(List.of(Key.ascending(0))).sort(Column.struct(null, values));
  }

  /** The rows in this order. */
  public Column sorted(Column rows) {
    return rows.take(sort(rows), rows.size());
  }
}
