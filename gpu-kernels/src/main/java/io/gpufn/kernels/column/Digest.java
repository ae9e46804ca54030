package io.gpufn.kernels.column;

import io.gpufn.kernels.Hashing;
import java.util.Arrays;

/** A checksum of rows that is the same in any order, and adds up over batches. */
public final class Digest {
  private Digest() {}

  public static long of(Column rows) {
    long sum = 0;
    for (long hash : hashes(rows)) {
      sum += hash;
    }
    return sum;
  }

  private static long[] hashes(Column column) {
    long[] hashes = new long[column.size()];
    switch (column.kind()) {
      case BYTES ->
          Arrays.setAll(
              hashes,
              row -> Hashing.bytes((byte[]) column.data(), column.start(row), column.end(row), 0));
      case LIST -> {
        long[] elements = hashes(column.elements());
        for (int row = 0; row < hashes.length; row++) {
          for (int at = column.start(row); at < column.end(row); at++) {
            hashes[row] = next(hashes[row], elements[at]);
          }
        }
      }
      case STRUCT -> {
        for (Column field : column.fields()) {
          boolean plain = field.kind().isFixedWidth() && field.nulls() == null;
          long[] values = plain ? field.bits() : hashes(field);
          for (int row = 0; row < hashes.length; row++) {
            hashes[row] = next(hashes[row], values[row]);
          }
        }
      }
      default -> System.arraycopy(column.bits(), 0, hashes, 0, hashes.length);
    }
    if (column.nulls() != null) {
      column.nulls().stream().forEach(row -> hashes[row] = Hashing.GOLDEN);
    }
    return hashes;
  }

  private static long next(long hash, long value) {
    return Hashing.mix(hash + Hashing.GOLDEN + value);
  }
}
