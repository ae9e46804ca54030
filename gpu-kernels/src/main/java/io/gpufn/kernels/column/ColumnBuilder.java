package io.gpufn.kernels.column;

import io.gpufn.kernels.Limits;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Grows a {@link Column}. For a list or struct, append to the children, then end the row. */
public final class ColumnBuilder {
  private final Kind kind;
  private final ColumnBuilder[] children;
  private Object data;
  private int capacity;
  private int dataLength;
  private int[] offsets;
  private @Nullable BitSet nulls;
  private int size;

  public ColumnBuilder(Kind kind, int expectedRows, ColumnBuilder... children) {
    this.kind = kind;
    this.children = children;
    this.capacity = expectedRows;
    this.data = kind.newArray(expectedRows);
    this.offsets = new int[kind.hasOffsets() ? expectedRows + 1 : 0];
  }

  /** An empty builder for columns of the same type as {@code model}. */
  public static ColumnBuilder like(Column model, int expectedRows) {
    ColumnBuilder[] children = new ColumnBuilder[model.childCount()];
    for (int i = 0; i < children.length; i++) {
      children[i] = like(model.child(i), expectedRows);
    }
    return new ColumnBuilder(model.kind(), expectedRows, children);
  }

  /** The columns, of which there is at least one, end to end. */
  public static Column concat(List<Column> columns) {
    if (columns.size() == 1) {
      return columns.get(0);
    }
    ColumnBuilder builder = sizedFor(columns);
    for (Column column : columns) {
      builder.append(column, 0, column.size());
    }
    return builder.build();
  }

  private static ColumnBuilder sizedFor(List<Column> columns) {
    Column model = columns.get(0);
    ColumnBuilder[] children = new ColumnBuilder[model.childCount()];
    Arrays.setAll(
        children, i -> sizedFor(columns.stream().map(column -> column.child(i)).toList()));
    ColumnBuilder builder = new ColumnBuilder(model.kind(), 0, children);
    builder.resize(grown(0, columns.stream().mapToLong(Column::dataLength).sum()));
    if (model.kind().hasOffsets()) {
      builder.reserveOffsets(grown(0, columns.stream().mapToLong(Column::size).sum()));
    }
    return builder;
  }

  public int size() {
    return size;
  }

  public ColumnBuilder child(int index) {
    return children[index];
  }

  public void appendNull() {
    setNull(size);
    if (kind.isFixedWidth()) {
      appendBits(0);
      return;
    }
    if (kind == Kind.STRUCT) {
      for (ColumnBuilder field : children) {
        field.appendNull();
      }
    }
    endRow();
  }

  /** Appends NULLs until there are {@code rows} rows. */
  public void padWithNulls(int rows) {
    while (size < rows) {
      appendNull();
    }
  }

  /** Appends a fixed-width value as {@link Kind#get} gives it. */
  public void appendBits(long bits) {
    reserve(1);
    kind.set(data, dataLength++, bits);
    size++;
  }

  public void appendBytes(byte[] bytes, int from, int length) {
    appendData(bytes, from, length);
    endRow();
  }

  /** Appends a value of so many bytes, and returns where in {@link #data} to write them. */
  public int extendBytes(int length) {
    reserve(length);
    dataLength += length;
    endRow();
    return dataLength - length;
  }

  /** The array behind the column, until the next append. */
  public Object data() {
    return data;
  }

  /** Ends a list or struct whose contents have been appended to the children. */
  public void endRow() {
    size++;
    if (kind.hasOffsets()) {
      reserveOffsets(size);
      offsets[size] = contentLength();
    }
  }

  /** Appends one row of a column of the same type. */
  public void append(Column column, int row) {
    if (column.isNull(row)) {
      appendNull();
    } else if (kind.isFixedWidth()) {
      appendBits(column.bits(row));
    } else {
      append(column, row, row + 1);
    }
  }

  /** Appends rows [from, to) of a column of the same type. */
  public void append(Column column, int from, int to) {
    if (column.nulls() != null) {
      for (int row = from; row < to; row++) {
        if (column.isNull(row)) {
          setNull(size + row - from);
        }
      }
    }
    if (kind.hasOffsets()) {
      reserveOffsets(size + to - from);
      int shift = contentLength() - column.start(from);
      for (int row = from; row < to; row++) {
        offsets[size + row - from + 1] = column.end(row) + shift;
      }
    }
    switch (kind) {
      case BYTES ->
          appendData(column.data(), column.start(from), column.start(to) - column.start(from));
      case LIST -> children[0].append(column.elements(), column.start(from), column.start(to));
      case STRUCT -> {
        for (int i = 0; i < children.length; i++) {
          children[i].append(column.child(i), from, to);
        }
      }
      default -> appendData(column.data(), from, to - from);
    }
    size += to - from;
  }

  /** The size of the values so far. */
  public long bytes() {
    long bytes = (long) dataLength * kind.width() + (kind.hasOffsets() ? 4L * size : 0);
    for (ColumnBuilder child : children) {
      bytes += child.bytes();
    }
    return bytes;
  }

  /** Hands the arrays over to a column. */
  public Column build() {
    Column[] built = new Column[children.length];
    for (int i = 0; i < built.length; i++) {
      built[i] = children[i].build();
    }
    return new Column(kind, size, data, nulls, offsets, built);
  }

  private void setNull(int row) {
    if (nulls == null) {
      nulls = new BitSet();
    }
    nulls.set(row);
  }

  private int contentLength() {
    return kind == Kind.LIST ? children[0].size : dataLength;
  }

  private void appendData(Object array, int from, int length) {
    reserve(length);
    System.arraycopy(array, from, data, dataLength, length);
    dataLength += length;
  }

  private void reserve(int more) {
    if (more > capacity - dataLength) {
      resize(grown(capacity, (long) dataLength + more));
    }
  }

  private void resize(int newCapacity) {
    if (newCapacity != capacity) {
      Object resized = kind.newArray(newCapacity);
      System.arraycopy(data, 0, resized, 0, dataLength);
      data = resized;
      capacity = newCapacity;
    }
  }

  private void reserveOffsets(int rows) {
    if (rows >= offsets.length) {
      offsets = Arrays.copyOf(offsets, grown(offsets.length, rows + 1L));
    }
  }

  private static int grown(int length, long needed) {
    if (needed > Limits.MAX_ARRAY_LENGTH) {
      throw new IllegalStateException("A column cannot hold " + needed + " items");
    }
    return (int) Math.min(Math.max(2L * length, needed), Limits.MAX_ARRAY_LENGTH);
  }
}
