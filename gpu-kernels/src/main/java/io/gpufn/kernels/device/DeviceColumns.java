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
  private static final CudaFunction SUM_SEGMENTS = new CudaFunction("column", "sum_segments");
  private static final CudaFunction WRITE_OFFSETS = new CudaFunction("column", "write_offsets");
  private static final CudaFunction DESCEND = new CudaFunction("column", "descend");
  private static final CudaFunction DIFFERENCES = new CudaFunction("column", "differences");
  private static final CudaFunction TAKE_FIXED = new CudaFunction("column", "take_fixed");
  private static final CudaFunction TAKE_LENGTHS = new CudaFunction("column", "take_lengths");
  private static final CudaFunction TAKE_RANGES = new CudaFunction("column", "take_ranges");

  /** Enough blocks to fill a GPU, and few enough for each to add up those before it. */
  private static final int MAX_SEGMENTS = 1024;

  private DeviceColumns() {}

  /** The offsets of consecutive ranges, with the sum and the largest of their lengths. */
  public record Offsets(long address, int total, int longest) {}

  /** An uninitialized fixed-width column. If it is nullable, no row is NULL yet. */
  public static DeviceColumn flat(DeviceScope scope, Kind kind, int size, boolean nullable) {
    long data = scope.allocate((long) size * kind.width());
    return new DeviceColumn(kind, size, data, nullable ? allValid(scope, size) : 0, 0, List.of());
  }

  /** Whether {@link #take} can copy rows of this shape. */
  public static boolean canTake(Column model) {
    return model.kind() == Kind.LIST
        ? model.elements().kind().isFixedWidth()
        : model.kind() != Kind.STRUCT;
  }

  /** A null mask in which no row is NULL yet. */
  public static long allValid(DeviceScope scope, int size) {
    return scope.allocateFilled(maskBytes(size), 0xFF);
  }

  /** cuDF pads null masks to 64 bytes. */
  private static long maskBytes(int size) {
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

  /** Room for one length per row, which a kernel fills and {@link #toOffsets} turns to offsets. */
  public static long lengths(DeviceScope scope, int rows) {
    return scope.allocate((rows + 1L) * Integer.BYTES);
  }

  /** Turns {@link #lengths} of items of the given size into offsets, in place. */
  public static Offsets toOffsets(DeviceScope scope, long lengths, int rows, int itemBytes) {
    int segments = Math.min(MAX_SEGMENTS, rows / (4 * DeviceScope.BLOCK) + 1);
    long sums = scope.allocate((long) segments * Long.BYTES);
    long totalAndLongest = scope.allocateFilled(2 * Long.BYTES, 0);
    scope.launch(SUM_SEGMENTS, segments, DeviceScope.BLOCK, lengths, rows, sums, totalAndLongest);
    scope.launch(WRITE_OFFSETS, segments, DeviceScope.BLOCK, lengths, rows, sums);
    long[] summary = (long[]) scope.read(Kind.LONG, totalAndLongest, 2);
    return new Offsets(lengths, scope.checkedLength(summary[0], itemBytes), (int) summary[1]);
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
    long lengths = lengths(scope, rows);
    scope.forEach(DIFFERENCES, rows, bounds, rows, lengths);
    return toOffsets(scope, lengths, rows, 0).longest();
  }

  /** The threads, a power of two up to a warp, that suit each of {@code rows} ranges. */
  public static int threadsPerRow(long items, int rows) {
    long perThread = 4;
    return (int) Long.highestOneBit(Math.min(DeviceScope.WARP, items / (perThread * rows + 1) + 1));
  }

  /**
   * The rows of {@code source} at {@code positions}; NULL where the position is NULL or negative.
   * The source is of fixed width, of bytes, or a list of fixed-width elements.
   */
  public static DeviceColumn take(DeviceScope scope, DeviceColumn source, DeviceColumn positions) {
    int rows = positions.size();
    if (!source.elements().kind().isFixedWidth() && source.kind() != Kind.BYTES) {
      throw new DeviceDeclinedException("a GPU does not copy nested values");
    }
    if (source.kind().isFixedWidth()) {
      DeviceColumn result = flat(scope, source.kind(), rows, true);
      scope.forEach(TAKE_FIXED, rows, source, positions, result);
      return result;
    }
    long lengths = lengths(scope, rows);
    long validity = allValid(scope, rows);
    scope.forEach(TAKE_LENGTHS, rows, source, positions, lengths, validity);
    boolean isList = source.kind() == Kind.LIST;
    DeviceColumn items =
        isList ? source.elements() : new DeviceColumn(Kind.BYTE, 0, source.data(), 0, 0, List.of());
    Offsets offsets = toOffsets(scope, lengths, rows, items.kind().width());
    DeviceColumn taken = flat(scope, items.kind(), offsets.total(), items.validity() != 0);
    int team = threadsPerRow(offsets.total(), rows);
    scope.forEach(
        TAKE_RANGES, (long) rows * team, source, items, positions, offsets.address(), taken, team);
    return isList
        ? DeviceColumn.list(rows, validity, offsets.address(), taken)
        : new DeviceColumn(Kind.BYTES, rows, taken.data(), validity, offsets.address(), List.of());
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
