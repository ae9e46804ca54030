package io.gpufn.bridge;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Decimals of over 18 digits in columns. Each is its unscaled value in the fewest big-endian bytes,
 * as {@link BigInteger#toByteArray} gives them, so equal values have equal bytes.
 */
public final class WideDecimals {
  private WideDecimals() {}

  public static BigDecimal get(Column column, int row, int scale) {
    byte[] bytes = (byte[]) column.data();
    if (column.length(row) > Long.BYTES) {
      return new BigDecimal(new BigInteger(bytes, column.start(row), column.length(row)), scale);
    }
    long unscaled = bytes[column.start(row)];
    for (int i = column.start(row) + 1; i < column.end(row); i++) {
      unscaled = unscaled << Byte.SIZE | (bytes[i] & 0xFF);
    }
    return BigDecimal.valueOf(unscaled, scale);
  }

  public static void append(ColumnBuilder out, long unscaled) {
    int length =
        (Long.SIZE - Long.numberOfLeadingZeros(unscaled ^ (unscaled >> 63))) / Byte.SIZE + 1;
    int at = out.extendBytes(length);
    byte[] bytes = (byte[]) out.data();
    for (int i = 0; i < length; i++) {
      bytes[at + i] = (byte) (unscaled >> ((length - 1 - i) * Byte.SIZE));
    }
  }

  /** Appends bytes that a file may have padded to one length. */
  static void append(ColumnBuilder out, byte[] padded) {
    int from = 0;
    while (from < padded.length - 1 && padded[from] == padded[from + 1] >> 7) {
      from++;
    }
    out.appendBytes(padded, from, padded.length - from);
  }
}
