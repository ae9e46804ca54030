package io.gpufn.bridge;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.bitset.BitSetMethods;
import org.jspecify.annotations.Nullable;

/** Reads and writes Spark's arrays of numbers. Spark copies the flat form in one piece. */
public final class FlatArrays {
  private FlatArrays() {}

  /** A number's bits, as {@link Kind#get} gives them. */
  static long bits(Kind kind, SpecializedGetters from, int i) {
    return switch (kind) {
      case LONG -> from.getLong(i);
      case INT -> from.getInt(i);
      case DOUBLE -> Double.doubleToRawLongBits(from.getDouble(i));
      case FLOAT -> Float.floatToRawIntBits(from.getFloat(i));
      case SHORT -> from.getShort(i);
      default -> from.getByte(i);
    };
  }

  /** The elements in the array that {@link Kind#newArray} names. */
  static Object numbers(Kind kind, ArrayData array) {
    return switch (kind) {
      case LONG -> array.toLongArray();
      case INT -> array.toIntArray();
      case DOUBLE -> array.toDoubleArray();
      case FLOAT -> array.toFloatArray();
      case SHORT -> array.toShortArray();
      default -> array.toByteArray();
    };
  }

  static @Nullable BitSet nulls(ArrayData array, int size) {
    // A flat array starts with its length and a bit for each NULL.
    if (array instanceof UnsafeArrayData flat
        && !BitSetMethods.anySet(
            flat.getBaseObject(), flat.getBaseOffset() + Long.BYTES, (size + 63) >>> 6)) {
      return null;
    }
    int first = 0;
    while (first < size && !array.isNullAt(first)) {
      first++;
    }
    if (first == size) {
      return null;
    }
    BitSet nulls = new BitSet(size);
    for (int i = first; i < size; i++) {
      if (array.isNullAt(i)) {
        nulls.set(i);
      }
    }
    return nulls;
  }

  /** Rows [from, to) of a column. */
  static ArrayData of(Column column, int from, int to) {
    int width = column.kind().width();
    UnsafeArrayData array = UnsafeArrayData.createFreshArray(to - from, width);
    // All primitive arrays start at the same offset.
    Platform.copyMemory(
        column.data(),
        Platform.LONG_ARRAY_OFFSET + (long) from * width,
        array.getBaseObject(),
        array.getBaseOffset() + UnsafeArrayData.calculateHeaderPortionInBytes(to - from),
        (long) (to - from) * width);
    for (int row = from; row < to && column.nulls() != null; row++) {
      if (column.isNull(row)) {
        // Spark compares flat arrays byte by byte, so a NULL's value must be zero.
        set(array, width, row - from, 0);
        array.setNullAt(row - from);
      }
    }
    return array;
  }

  /** The elements at these positions. */
  public static ArrayData take(Kind kind, ArrayData array, long[] positions) {
    UnsafeArrayData taken = UnsafeArrayData.createFreshArray(positions.length, kind.width());
    for (int i = 0; i < positions.length; i++) {
      if (array.isNullAt((int) positions[i])) {
        taken.setNullAt(i);
      } else {
        set(taken, kind.width(), i, bits(kind, array, (int) positions[i]));
      }
    }
    return taken;
  }

  private static void set(UnsafeArrayData array, int width, int i, long bits) {
    switch (width) {
      case Long.BYTES -> array.setLong(i, bits);
      case Integer.BYTES -> array.setInt(i, (int) bits);
      case Short.BYTES -> array.setShort(i, (short) bits);
      default -> array.setByte(i, (byte) bits);
    }
  }
}
