package io.gpufn.bridge;

import io.gpufn.kernels.column.Column;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Lets Spark read a {@link Column} in place. */
public final class ColumnAsVector extends ColumnVector {
  private final Layout layout;
  private final Column column;
  private final Object data;
  private final @Nullable BitSet nulls;
  private final ColumnAsVector[] children;

  public ColumnAsVector(Layout layout, Column column) {
    super(layout.type());
    this.layout = layout;
    this.column = column;
    data = column.data();
    nulls = column.nulls();
    children = new ColumnAsVector[column.childCount()];
    Arrays.setAll(children, i -> new ColumnAsVector(layout.child(i), column.child(i)));
  }

  public Column column() {
    return column;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return nulls != null;
  }

  @Override
  public int numNulls() {
    return nulls == null ? 0 : nulls.cardinality();
  }

  @Override
  public boolean isNullAt(int row) {
    return nulls != null && nulls.get(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return getByte(row) != 0;
  }

  @Override
  public byte getByte(int row) {
    return ((byte[]) data)[row];
  }

  @Override
  public short getShort(int row) {
    return ((short[]) data)[row];
  }

  @Override
  public int getInt(int row) {
    return ((int[]) data)[row];
  }

  @Override
  public long getLong(int row) {
    return ((long[]) data)[row];
  }

  @Override
  public float getFloat(int row) {
    return ((float[]) data)[row];
  }

  @Override
  public double getDouble(int row) {
    return ((double[]) data)[row];
  }

  @Override
  public @Nullable Decimal getDecimal(int row, int precision, int scale) {
    return (Decimal) layout.value(column, row);
  }

  @Override
  public @Nullable UTF8String getUTF8String(int row) {
    return (UTF8String) layout.value(column, row);
  }

  @Override
  public byte @Nullable [] getBinary(int row) {
    return (byte[]) layout.value(column, row);
  }

  @Override
  public @Nullable ColumnarArray getArray(int row) {
    return isNullAt(row)
        ? null
        : new ColumnarArray(children[0], column.start(row), column.length(row));
  }

  @Override
  public @Nullable ColumnarMap getMap(int row) {
    ColumnAsVector[] entry = children[0].children;
    return isNullAt(row)
        ? null
        : new ColumnarMap(entry[0], entry[1], column.start(row), column.length(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }
}
