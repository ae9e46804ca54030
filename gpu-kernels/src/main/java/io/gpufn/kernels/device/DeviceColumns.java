package io.gpufn.kernels.device;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Makes, moves and reshapes device columns. */
public final class DeviceColumns {
  private static final CudaFunction DESCEND = new CudaFunction("column", "descend");
  private static final CudaFunction BETWEEN = new CudaFunction("column", "offsets_between");

  private DeviceColumns() {}

  /** An uninitialized fixed-width column. If it is nullable, no row is NULL yet. */
  public static DeviceColumn flat(DeviceScope scope, Kind kind, int size, boolean nullable) {
    long data = scope.allocate((long) size * kind.width());
    return new DeviceColumn(kind, size, data, nullable ? allValid(scope, size) : 0, 0, List.of());
  }

  /** A null mask in which no row is NULL yet. */
  public static long allValid(DeviceScope scope, int size) {
    return scope.allocateFilled(maskBytes(size), 0xFF);
  }

  /** cuDF pads null masks to 64 bytes. */
  public static long maskBytes(int size) {
    return (size + 511L) / 512 * 64;
  }

  /** A copy of the column's null mask, or 0 if it has none. */
  public static long copyValidity(DeviceScope scope, DeviceColumn column) {
    return column.validity() == 0 ? 0 : scope.copy(column.validity(), maskBytes(column.size()));
  }

  /** A list column with the same rows as {@code list} over other elements. */
  public static DeviceColumn withElements(
      DeviceScope scope, DeviceColumn list, DeviceColumn elements) {
    long offsets =
        list.size() == 0
            ? scope.allocateFilled(Integer.BYTES, 0)
            : scope.copy(list.offsets(), (list.size() + 1L) * Integer.BYTES);
    return DeviceColumn.list(list.size(), copyValidity(scope, list), offsets, elements);
  }

  /** Keeps the outer {@code levels} of lists and replaces what they hold. */
  public static DeviceColumn mapInner(
      DeviceScope scope, DeviceColumn column, int levels, UnaryOperator<DeviceColumn> function) {
    return levels == 0
        ? function.apply(column)
        : withElements(scope, column, mapInner(scope, column.elements(), levels - 1, function));
  }

  /** The most innermost values that one row holds. */
  public static int mostValuesInARow(DeviceScope scope, DeviceColumn column) {
    if (column.kind() != Kind.LIST || column.size() == 0) {
      return 1;
    }
    int rows = column.size();
    long bounds = scope.copy(column.offsets(), (rows + 1L) * Integer.BYTES);
    for (DeviceColumn list = column.elements(); list.kind() == Kind.LIST; list = list.elements()) {
      if (list.size() == 0) {
        return 0;
      }
      scope.forEach(DESCEND, rows + 1L, bounds, rows, list.offsets());
    }
    return Offsets.write(scope, BETWEEN, rows, 0, bounds).longest();
  }

  /** The threads for each row, a power of two up to a warp, that leave each about its share. */
  public static int threadsPerRow(long items, int rows, int share) {
    return Integer.highestOneBit(
        Math.clamp(items / share / Math.max(rows, 1), 1, DeviceScope.WARP));
  }

  public static DeviceColumn upload(DeviceScope scope, Column column) {
    Kind kind = column.kind();
    int size = column.size();
    long data = kind.width() == 0 ? 0 : scope.upload(kind, column.data(), column.dataLength());
    long offsets = kind.hasOffsets() ? scope.upload(Kind.INT, column.offsets(), size + 1) : 0;
    long validity = 0;
    BitSet nulls = column.nulls();
    if (nulls != null) {
      long[] words = Arrays.copyOf(nulls.toLongArray(), (int) (maskBytes(size) / Long.BYTES));
      Arrays.setAll(words, i -> ~words[i]);
      validity = scope.upload(Kind.LONG, words, words.length);
    }
    List<DeviceColumn> children =
        IntStream.range(0, column.childCount())
            .mapToObj(i -> upload(scope, column.child(i)))
            .toList();
    return new DeviceColumn(kind, size, data, validity, offsets, children);
  }

  public static Column download(DeviceScope scope, DeviceColumn column) {
    Kind kind = column.kind();
    int size = column.size();
    int[] offsets =
        kind.hasOffsets() && size > 0
            ? (int[]) scope.read(Kind.INT, column.offsets(), size + 1)
            : new int[1];
    Object data =
        kind.width() == 0
            ? kind.newArray(0)
            : scope.read(kind, column.data(), kind == Kind.BYTES ? offsets[size] : size);
    BitSet nulls = null;
    if (column.validity() != 0) {
      nulls = BitSet.valueOf((long[]) scope.read(Kind.LONG, column.validity(), (size + 63) >>> 6));
      nulls.flip(0, size);
      nulls = nulls.get(0, size);
    }
    Column[] children =
        column.children().stream().map(child -> download(scope, child)).toArray(Column[]::new);
    Column raw = new Column(kind, size, data, nulls, offsets, children);
    boolean hasSlack =
        offsets[0] != 0 || (kind == Kind.LIST && raw.elements().size() != offsets[size]);
    return hasSlack ? raw.slice(0, size) : raw;
  }
}
