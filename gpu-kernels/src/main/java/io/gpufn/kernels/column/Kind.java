package io.gpufn.kernels.column;

import java.lang.foreign.MemorySegment;

/** How a column is stored. The order is that of {@code Kind} in {@code column.cuh}. */
public enum Kind {
  /** Also booleans, as 0 and 1. */
  BYTE(1),
  SHORT(2),
  INT(4),
  LONG(8),
  FLOAT(4),
  DOUBLE(8),
  /** Strings and binary values: offsets into bytes. */
  BYTES(1),
  LIST(0),
  STRUCT(0);

  private final int width;

  Kind(int width) {
    this.width = width;
  }

  /** Bytes per item of the column's own data. */
  public int width() {
    return width;
  }

  public boolean isFixedWidth() {
    return compareTo(DOUBLE) <= 0;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public boolean hasOffsets() {
    return this == BYTES || this == LIST;
  }

  /** A zeroed primitive array for the column's own data. */
  public Object newArray(int length) {
    return switch (this) {
      case BYTE, BYTES -> new byte[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
      case LIST, STRUCT -> new byte[0];
    };
  }

  /** An item as 64 bits: a sign-extended integer, or the raw bits of a float or double. */
  public long get(Object array, int i) {
    return switch (this) {
      case LONG -> ((long[]) array)[i];
      case INT -> ((int[]) array)[i];
      case DOUBLE -> Double.doubleToRawLongBits(((double[]) array)[i]);
      case FLOAT -> Float.floatToRawIntBits(((float[]) array)[i]);
      case SHORT -> ((short[]) array)[i];
      default -> ((byte[]) array)[i];
    };
  }

  /** The inverse of {@link #get}. */
  public void set(Object array, int i, long bits) {
    switch (this) {
      case LONG -> ((long[]) array)[i] = bits;
      case INT -> ((int[]) array)[i] = (int) bits;
      case DOUBLE -> ((double[]) array)[i] = Double.longBitsToDouble(bits);
      case FLOAT -> ((float[]) array)[i] = Float.intBitsToFloat((int) bits);
      case SHORT -> ((short[]) array)[i] = (short) bits;
      default -> ((byte[]) array)[i] = (byte) bits;
    }
  }

  /** {@link #get} of the first {@code count} items, each plus {@code offset}. */
  public long[] widen(Object array, int count, long offset) {
    long[] bits = new long[count];
    if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        bits[i] = ints[i] + offset;
      }
    } else if (array instanceof short[] shorts) {
      for (int i = 0; i < count; i++) {
        bits[i] = shorts[i] + offset;
      }
    } else {
      for (int i = 0; i < count; i++) {
        bits[i] = get(array, i) + offset;
      }
    }
    return bits;
  }

  /** A new array in which each item is {@link #set} to its bits plus {@code offset}. */
  public Object narrow(long[] bits, int count, long offset) {
    Object array = newArray(count);
    if (array instanceof int[] ints) {
      for (int i = 0; i < count; i++) {
        ints[i] = (int) (bits[i] + offset);
      }
    } else if (array instanceof short[] shorts) {
      for (int i = 0; i < count; i++) {
        shorts[i] = (short) (bits[i] + offset);
      }
    } else {
      for (int i = 0; i < count; i++) {
        set(array, i, bits[i] + offset);
      }
    }
    return array;
  }

  /** The items {@code array[from, from + count)} as bytes in this machine's order, with no copy. */
  public MemorySegment bytesOf(Object array, long from, long count) {
    MemorySegment all =
        switch (this) {
          case SHORT -> MemorySegment.ofArray((short[]) array);
          case INT -> MemorySegment.ofArray((int[]) array);
          case LONG -> MemorySegment.ofArray((long[]) array);
          case FLOAT -> MemorySegment.ofArray((float[]) array);
          case DOUBLE -> MemorySegment.ofArray((double[]) array);
          default -> MemorySegment.ofArray((byte[]) array);
        };
    return all.asSlice(from * width, count * width);
  }

  /** A long that compares as Spark compares the value: all NaNs equal and largest, -0.0 = 0.0. */
  public long orderKey(long bits) {
    return switch (this) {
      case DOUBLE -> orderKey(Double.longBitsToDouble(bits));
      case FLOAT -> orderKey((double) Float.intBitsToFloat((int) bits));
      default -> bits;
    };
  }

  /** The order key of a float or double. */
  public static long orderKey(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) >>> 1);
  }

  /** The float or double that has this order key. */
  public static double fromOrderKey(long key) {
    return Double.longBitsToDouble(key ^ ((key >> 63) >>> 1));
  }
}
