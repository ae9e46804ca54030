package io.gpufn.kernels.lut;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;

/** A set of close integers: one bit for each value from the least to the greatest. */
final class Bitmap extends KeySet {
  private static final long serialVersionUID = 1;
  private static final CudaFunction CONTAINS = new CudaFunction("lut", "bitmap_contains");

  /** A bitmap this small is in cache, however few of its bits are set. */
  private static final long ALWAYS_SMALL_BITS = 1 << 18;

  private static final long MAX_BITS = 1L << 36;

  private final long lowest;
  private final long span;

  /** Has one clear bit past the span, where every key outside the span is looked up. */
  private final long[] bits;

  Bitmap(List<Shard> shards, boolean hasNull) {
    super(shards, hasNull);
    lowest = bounds().bits(0);
    span = bounds().bits(1) - lowest + 1;
    bits = new long[(int) (span >>> 6) + 1];
    for (Shard shard : shards) {
      // Empty slots repeat members, so every word counts.
      for (int slot = 0; slot < shard.words.length && shard.size > 0; slot++) {
        long offset = shard.words[slot] - lowest;
        bits[(int) (offset >>> 6)] |= 1L << offset;
      }
    }
  }

  /** Whether a bitmap can replace the table and takes at most eight bytes a key. */
  static boolean suits(CuckooTable table) {
    if (table.size() == 0 || table.hasValues() || table.bounds().kind() != Kind.LONG) {
      return false;
    }
    long allowed = Math.clamp(table.size() * Long.SIZE, ALWAYS_SMALL_BITS, MAX_BITS);
    return Long.compareUnsigned(table.bounds().bits(1) - table.bounds().bits(0), allowed) < 0;
  }

  @Override
  public long bytes() {
    return 8L * bits.length;
  }

  @Override
  public boolean contains(long word) {
    return bit(word) != 0;
  }

  private int bit(long word) {
    long offset = word - lowest;
    long outside = (offset | (span - offset)) >> 63;
    long position = offset ^ ((offset ^ span) & outside);
    return (int) (bits[(int) (position >>> 6)] >>> position) & 1;
  }

  @Override
  void probe(Column keys, byte[] found) {
    long[] words = Entries.words(keys, 0);
    for (int row = 0; row < keys.size(); row++) {
      found[row] = (byte) bit(words[row]);
    }
  }

  @Override
  void probe(DeviceScope scope, DeviceColumn keys, DeviceColumn answers) {
    long address = scope.resident(this, lasting -> lasting.upload(Kind.LONG, bits, bits.length));
    scope.forEach(CONTAINS, keys.size(), address, lowest, span, keys, hasNull(), answers);
  }
}
