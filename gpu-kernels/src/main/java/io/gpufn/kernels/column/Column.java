package io.gpufn.kernels.column;

import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable column on the heap, laid out as Arrow and cuDF lay theirs out. Offsets start at 0, a
 * NULL list or string is empty, and arrays may be longer than the column needs.
 */
public final class Column implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int[] NO_OFFSETS = {};
  private static final Column[] NO_CHILDREN = {};

  private final Kind kind;
  private final int size;
  private final Object data;
  private final @Nullable BitSet nulls;
  private final int[] offsets;
  private final Column[] children;

  /** Takes over the arrays. */
  public Column(
      Kind kind, int size, Object data, @Nullable BitSet nulls, int[] offsets, Column... children) {
    this.kind = kind;
    this.size = size;
    this.data = data;
    this.nulls = nulls == null || nulls.isEmpty() ? null : nulls;
    this.offsets = offsets;
    this.children = children;
  }

  public static Column flat(Kind kind, int size, Object data, @Nullable BitSet nulls) {
    return new Column(kind, size, data, nulls, NO_OFFSETS, NO_CHILDREN);
  }

  /** A fixed-width column from items as {@link Kind#get} gives them. */
  public static Column fromBits(Kind kind, int size, long[] bits, @Nullable BitSet nulls) {
    if (kind == Kind.LONG) {
      return flat(kind, size, bits, nulls);
    }
    Object data = kind.newArray(size);
    for (int i = 0; i < size; i++) {
      kind.set(data, i, bits[i]);
    }
    return flat(kind, size, data, nulls);
  }

  public static Column list(int size, int[] offsets, @Nullable BitSet nulls, Column elements) {
    return new Column(Kind.LIST, size, NO_OFFSETS, nulls, offsets, elements);
  }

  public static Column struct(@Nullable BitSet nulls, Column... fields) {
    return new Column(Kind.STRUCT, fields[0].size, NO_OFFSETS, nulls, NO_OFFSETS, fields);
  }

  /** The rows that are NULL in any of the columns. */
  public static BitSet nullInAny(Column... columns) {
    BitSet union = new BitSet(0);
    for (Column column : columns) {
      if (column.nulls != null) {
        union.or(column.nulls);
      }
    }
    return union;
  }

  public Kind kind() {
    return kind;
  }

  public int size() {
    return size;
  }

  /** The primitive array that {@link Kind#newArray} names. */
  public Object data() {
    return data;
  }

  /** The NULL rows, or null when there are none. */
  public @Nullable BitSet nulls() {
    return nulls;
  }

  public boolean isNull(int row) {
    return nulls != null && nulls.get(row);
  }

  public int[] offsets() {
    return offsets;
  }

  public int start(int row) {
    return offsets[row];
  }

  public int end(int row) {
    return offsets[row + 1];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  public int childCount() {
    return children.length;
  }

  public Column child(int index) {
    return children[index];
  }

  /** A list's elements. */
  public Column elements() {
    return children[0];
  }

  /** The number of items of {@link #data} in use. */
  public int dataLength() {
    return kind == Kind.BYTES ? offsets[size] : kind.isFixedWidth() ? size : 0;
  }

  public long bits(int row) {
    return kind.get(data, row);
  }

  /** {@link #bits(int)} of each row; for longs, the column's own array. */
  public long[] bits() {
    if (data instanceof long[] longs) {
      return longs;
    }
    long[] bits = new long[size];
    for (int i = 0; i < size; i++) {
      bits[i] = kind.get(data, i);
    }
    return bits;
  }

  public long orderKey(int row) {
    return kind.orderKey(bits(row));
  }

  public double number(int row) {
    return switch (kind) {
      case DOUBLE -> ((double[]) data)[row];
      case FLOAT -> ((float[]) data)[row];
      default -> (double) bits(row);
    };
  }

  /** Compares two non-NULL values of fixed width, or two of bytes, in Spark's order. */
  public int compare(int row, Column other, int otherRow) {
    if (kind != Kind.BYTES) {
      return Long.compare(orderKey(row), other.orderKey(otherRow));
    }
    return Arrays.compareUnsigned(
        (byte[]) data,
        start(row),
        end(row),
        (byte[]) other.data,
        other.start(otherRow),
        other.end(otherRow));
  }

  /** Whether two values of any type are the same, NULLs included. */
  public boolean same(int row, Column other, int otherRow) {
    if (isNull(row) || other.isNull(otherRow)) {
      return isNull(row) == other.isNull(otherRow);
    }
    return switch (kind) {
      case STRUCT ->
          IntStream.range(0, children.length)
              .allMatch(i -> children[i].same(row, other.children[i], otherRow));
      case LIST ->
          length(row) == other.length(otherRow)
              && IntStream.range(0, length(row))
                  .allMatch(
                      i ->
                          elements()
                              .same(start(row) + i, other.elements(), other.start(otherRow) + i));
      default -> compare(row, other, otherRow) == 0;
    };
  }

  /** The size of the values, offsets and null masks. */
  public long bytes() {
    long bytes = (long) dataLength() * kind.width() + (nulls == null ? 0 : size / 8);
    if (kind.hasOffsets()) {
      bytes += (size + 1L) * Integer.BYTES;
    }
    for (Column child : children) {
      bytes += child.bytes();
    }
    return bytes;
  }

  /** How many lists enclose the innermost values. */
  public int nesting() {
    return kind == Kind.LIST ? 1 + elements().nesting() : 0;
  }

  /** Keeps the outer {@code levels} of lists and replaces what they hold. */
  public Column mapInner(int levels, UnaryOperator<Column> function) {
    return levels == 0
        ? function.apply(this)
        : list(size, offsets, nulls, elements().mapInner(levels - 1, function));
  }

  /** A copy of rows [from, to). */
  public Column slice(int from, int to) {
    ColumnBuilder builder = ColumnBuilder.like(this, to - from);
    builder.append(this, from, to);
    return builder.build();
  }

  /** The rows at the first {@code count} positions; a negative position gives NULL. */
  public Column take(int[] positions, int count) {
    ColumnBuilder builder = ColumnBuilder.like(this, count);
    for (int i = 0; i < count; i++) {
      if (positions[i] < 0) {
        builder.appendNull();
      } else {
        builder.append(this, positions[i]);
      }
    }
    return builder.buildCompact();
  }

  /** The rows at these positions; a NULL or negative position gives NULL. */
  public Column take(Column positions) {
    int[] rows = new int[positions.size];
    Arrays.setAll(rows, i -> positions.isNull(i) ? -1 : (int) positions.bits(i));
    return take(rows, rows.length);
  }

  /** The first row in [from, to) that is not NULL, or else {@code to}. */
  public int firstValid(int from, int to) {
    return Math.min(nulls == null ? from : nulls.nextClearBit(from), to);
  }

  /**
   * The first row in [from, to) whose order key is above, or below, {@code key}; or else {@code
   * to}. NULLs are skipped.
   */
  public int firstBeyond(long key, boolean above, int from, int to) {
    long flip = above ? 0 : -1;
    int row = skipWorse(key, above, from, to);
    while (row < to && (isNull(row) || (orderKey(row) ^ flip) <= (key ^ flip))) {
      row = skipWorse(key, above, row + 1, to);
    }
    return row;
  }

  /** The loops in which selection spends its time. They may stop early, at a NaN. */
  private int skipWorse(long key, boolean above, int from, int to) {
    int row = from;
    if (data instanceof float[] floats) {
      float sign = above ? 1 : -1;
      float bound = sign * (float) Kind.fromOrderKey(key);
      while (row < to && sign * floats[row] <= bound) {
        row++;
      }
    } else if (data instanceof double[] doubles) {
      double sign = above ? 1 : -1;
      double bound = sign * Kind.fromOrderKey(key);
      while (row < to && sign * doubles[row] <= bound) {
        row++;
      }
    } else {
      long flip = above ? 0 : -1;
      while (row < to && (kind.get(data, row) ^ flip) <= (key ^ flip)) {
        row++;
      }
    }
    return row;
  }

  /** The values as plain Java objects, for messages and tests. */
  public List<@Nullable Object> toList() {
    List<@Nullable Object> values = new ArrayList<>();
    for (int row = 0; row < size; row++) {
      values.add(isNull(row) ? null : value(row));
    }
    return values;
  }

  private Object value(int row) {
    return switch (kind) {
      case BYTES -> new String((byte[]) data, start(row), length(row), StandardCharsets.UTF_8);
      case LIST -> elements().slice(start(row), end(row)).toList();
      case STRUCT -> Stream.of(children).map(f -> f.slice(row, row + 1).toList().get(0)).toList();
      default -> Array.get(data, row);
    };
  }

  @Override
  public String toString() {
    return toList().toString();
  }
}
