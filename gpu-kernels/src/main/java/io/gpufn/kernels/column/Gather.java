package io.gpufn.kernels.column;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Copies chosen rows of a column, in loops plain enough for their cache misses to overlap. */
final class Gather {
  private Gather() {}

  /** The rows at {@code positions[from, to)}; a negative position gives NULL. */
  static Column take(Column column, int[] positions, int from, int to) {
    Kind kind = column.kind();
    int count = to - from;
    if (column.size() == 0) {
      ColumnBuilder nulls = ColumnBuilder.like(column, count);
      nulls.padWithNulls(count);
      return nulls.build();
    }
    BitSet nulls = nulls(column, positions, from, to);
    if (kind.isFixedWidth()) {
      return Column.flat(kind, count, items(column, positions, from, to), nulls);
    } else if (kind == Kind.STRUCT) {
      Column[] fields =
          column.fields().stream()
              .map(field -> take(field, positions, from, to))
              .toArray(Column[]::new);
      return new Column(kind, count, column.data(), nulls, column.offsets(), fields);
    }
    int[] starts = new int[count];
    int[] offsets = new int[count + 1];
    for (int i = 0; i < count; i++) {
      int row = Math.max(positions[from + i], 0);
      starts[i] = column.start(row);
      offsets[i + 1] = Math.addExact(offsets[i], column.length(row) & ~(positions[from + i] >> 31));
    }
    if (kind == Kind.BYTES) {
      return new Column(kind, count, ranges(column, starts, offsets), nulls, offsets);
    }
    Column elements = column.elements();
    if (elements.kind().isFixedWidth() && elements.nulls() == null) {
      return Column.list(
          count,
          offsets,
          nulls,
          Column.flat(elements.kind(), offsets[count], ranges(elements, starts, offsets), null));
    }
    int[] inner = new int[offsets[count]];
    for (int i = 0; i < count; i++) {
      for (int at = offsets[i]; at < offsets[i + 1]; at++) {
        inner[at] = starts[i] + at - offsets[i];
      }
    }
    return Column.list(count, offsets, nulls, take(elements, inner, 0, inner.length));
  }

  private static Object ranges(Column column, int[] starts, int[] offsets) {
    Object taken = column.kind().newArray(offsets[starts.length]);
    if (column.data() instanceof byte[] bytes && taken instanceof byte[] out) {
      // With the types known, the JIT copies short ranges inline.
      for (int i = 0; i < starts.length; i++) {
        System.arraycopy(bytes, starts[i], out, offsets[i], offsets[i + 1] - offsets[i]);
      }
    } else {
      for (int i = 0; i < starts.length; i++) {
        System.arraycopy(column.data(), starts[i], taken, offsets[i], offsets[i + 1] - offsets[i]);
      }
    }
    return taken;
  }

  /** A negative position gets the first row's item. */
  private static Object items(Column column, int[] positions, int from, int to) {
    Object array = column.data();
    Object taken = column.kind().newArray(to - from);
    switch (array) {
      case long[] longs -> {
        long[] out = (long[]) taken;
        for (int i = from; i < to; i++) {
          out[i - from] = longs[Math.max(positions[i], 0)];
        }
      }
      case int[] ints -> {
        int[] out = (int[]) taken;
        for (int i = from; i < to; i++) {
          out[i - from] = ints[Math.max(positions[i], 0)];
        }
      }
      case double[] doubles -> {
        double[] out = (double[]) taken;
        for (int i = from; i < to; i++) {
          out[i - from] = doubles[Math.max(positions[i], 0)];
        }
      }
      case float[] floats -> {
        float[] out = (float[]) taken;
        for (int i = from; i < to; i++) {
          out[i - from] = floats[Math.max(positions[i], 0)];
        }
      }
      default -> {
        for (int i = from; i < to; i++) {
          column.kind().set(taken, i - from, column.bits(Math.max(positions[i], 0)));
        }
      }
    }
    return taken;
  }

  private static @Nullable BitSet nulls(Column column, int[] positions, int from, int to) {
    int signs = 0;
    for (int i = from; i < to; i++) {
      signs |= positions[i];
    }
    if (column.nulls() == null && signs >= 0) {
      return null;
    }
    long[] words = new long[(to - from + 63) >>> 6];
    for (int i = from; i < to; i++) {
      long isNull = (positions[i] >>> 31) | (column.isNull(Math.max(positions[i], 0)) ? 1L : 0L);
      words[(i - from) >>> 6] |= isNull << (i - from);
    }
    return BitSet.valueOf(words);
  }
}
