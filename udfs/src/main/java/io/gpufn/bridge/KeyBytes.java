package io.gpufn.bridge;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Encodes a key of any orderable type as bytes whose unsigned order is Spark's order of the keys.
 */
public final class KeyBytes {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private static final int END_OF_ARRAY = 0;
  private static final int NULL = 1;
  private static final int NOT_NULL = 2;

  private byte[] bytes = new byte[48];
  private int length;

  private KeyBytes() {}

  /** One key, in Catalyst's internal form. */
  public static KeyBytes of(Layout layout, Object key) {
    KeyBytes encoded = new KeyBytes();
    encoded.write(layout, key);
    return encoded;
  }

  /** A column of keys; NULL stays NULL. */
  public static Column column(Layout layout, Column keys) {
    ColumnarArray values = new ColumnarArray(new ColumnAsVector(layout, keys), 0, keys.size());
    ColumnBuilder column = new ColumnBuilder(Kind.BYTES, keys.size());
    KeyBytes encoded = new KeyBytes();
    for (int row = 0; row < keys.size(); row++) {
      if (keys.isNull(row)) {
        column.appendNull();
      } else {
        encoded.length = 0;
        encoded.write(layout, layout.get(values, row));
        column.appendBytes(encoded.bytes, 0, encoded.length);
      }
    }
    return column.build();
  }

  /** Starts with the key's bytes. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  private void write(Layout layout, Object value) {
    if (layout.kind().isFixedWidth()) {
      writeSigned(layout.kind().orderKey(layout.bits(value)));
    } else if (layout.kind() == Kind.STRUCT) {
      InternalRow fields = (InternalRow) value;
      for (int i = 0; i < fields.numFields(); i++) {
        writeNullable(layout.child(i), fields, i);
      }
    } else if (layout.kind() == Kind.LIST) {
      ArrayData elements = (ArrayData) value;
      for (int i = 0; i < elements.numElements(); i++) {
        writeNullable(layout.child(0), elements, i);
      }
      writeByte(END_OF_ARRAY);
    } else if (layout.type() instanceof DecimalType) {
      BigInteger unscaled = layout.unscaled((Decimal) value);
      writeSigned(unscaled.shiftRight(Long.SIZE).longValue());
      writeUnsigned(unscaled.longValue());
    } else if (layout.type() instanceof StringType type) {
      UTF8String text = (UTF8String) value;
      writeBytes(
          layout.isCollated()
              ? CollationFactory.fetchCollation(type.collationId()).sortKeyFunction.apply(text)
              : text.getBytes());
    } else {
      writeBytes((byte[]) value);
    }
  }

  private void writeNullable(Layout layout, SpecializedGetters from, int i) {
    if (from.isNullAt(i)) {
      writeByte(NULL);
      return;
    }
    writeByte(NOT_NULL);
    if (layout.isNumber()) {
      writeSigned(layout.kind().orderKey(FlatArrays.bits(layout.kind(), from, i)));
    } else {
      write(layout, layout.get(from, i));
    }
  }

  /** Ends in two zeros, and escapes its own, so that a prefix sorts first. */
  private void writeBytes(byte[] value) {
    reserve(2 * value.length + 2);
    for (byte each : value) {
      bytes[length++] = each;
      if (each == 0) {
        bytes[length++] = 1;
      }
    }
    bytes[length++] = 0;
    bytes[length++] = 0;
  }

  private void writeSigned(long value) {
    writeUnsigned(value ^ Long.MIN_VALUE);
  }

  private void writeUnsigned(long value) {
    reserve(Long.BYTES);
    LONGS.set(bytes, length, value);
    length += Long.BYTES;
  }

  private void writeByte(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  private void reserve(int more) {
    if (bytes.length - length < more) {
      bytes = Arrays.copyOf(bytes, 2 * (length + more));
    }
  }
}
