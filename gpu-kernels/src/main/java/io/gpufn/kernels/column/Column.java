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
    return flat(kind, size, kind == Kind.LONG ? bits : kind.narrow(bits, size, 0), nulls);
  }

  public static Column list(int size, int[] offsets, @Nullable BitSet nulls, Column elements) {
    return new Column(Kind.LIST, size, NO_OFFSETS, nulls, offsets, elements);
  }

  public static Column struct(@Nullable BitSet nulls, Column... fields) {
    return new Column(Kind.STRUCT, fields[0].size, NO_OFFSETS, nulls, NO_OFFSETS, fields);
  }

  /** Rows with these fields, of which there may be none. */
  public static Column rows(int size, List<Column> fields) {
    return new Column(Kind.STRUCT, size, NO_OFFSETS, null, NO_OFFSETS, fields.toArray(NO_CHILDREN));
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

  /** A struct's fields. */
  public List<Column> fields() {
    return List.of(children);
  }

  /** Rows with only the first fields of these. */
  public Column firstFields(int count) {
    return rows(size, fields().subList(0, count));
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
    return data instanceof long[] longs ? longs : kind.widen(data, size, 0);
  }

  /** {@link #orderKey} of each row; for longs, the column's own array. */
  public long[] orderKeys() {
    if (!kind.isFloating()) {
      return bits();
    }
    long[] keys = new long[size];
    for (int row = 0; row < size; row++) {
      keys[row] = Kind.orderKey(number(row));
    }
    return keys;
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
                  .allMatch(i ->
                      elements().same(start(row) + i, other.elements(), other.start(otherRow) + i));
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

  /** The size of the values in rows [from, to). */
  public long bytes(int from, int to) {
    return switch (kind) {
      case BYTES -> start(to) - start(from) + (long) Integer.BYTES * (to - from);
      case LIST -> elements().bytes(start(from), start(to)) + (long) Integer.BYTES * (to - from);
      case STRUCT -> {
        long bytes = 0;
        for (Column field : children) {
          bytes += field.bytes(from, to);
        }
        yield bytes;
      }
      default -> (long) kind.width() * (to - from);
    };
  }

  /** Whether all rows are of one size. */
  public boolean hasFixedSize() {
    return !kind.hasOffsets() && Stream.of(children).allMatch(Column::hasFixedSize);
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
    return take(positions, 0, count);
  }

  /** The rows at {@code positions[from, to)}; a negative position gives NULL. */
  public Column take(int[] positions, int from, int to) {
    return Gather.take(this, positions, from, to);
  }

  /** The rows of each of {@code count} parts, in their order, given each row's part. */
  public List<Column> split(int[] parts, int count) {
    int[] ends = new int[count + 1];
    for (int part : parts) {
      ends[part + 1]++;
    }
    for (int part = 0; part < count; part++) {
      ends[part + 1] += ends[part];
    }
    int[] next = ends.clone();
    int[] positions = new int[size];
    for (int row = 0; row < size; row++) {
      positions[next[parts[row]]++] = row;
    }
    return IntStream.range(0, count)
        .mapToObj(part -> take(positions, ends[part], ends[part + 1]))
        .toList();
  }

  /** The rows at these positions; a NULL or negative position gives NULL. */
  public Column take(Column positions) {
    int[] rows = new int[positions.size];
    Arrays.setAll(rows, i -> positions.isNull(i) ? -1 : (int) positions.bits(i));
    return take(rows, rows.length);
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

  private Object writeReplace() {
    return new PackedColumn(this);
  }

  @Override
  public String toString() {
    return toList().toString();
  }
}
