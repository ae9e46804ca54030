package io.gpufn.kernels.device;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.List;

/** Gathers rows on the device. */
public final class Take {
  private static final CudaFunction FIXED = new CudaFunction("column", "take_fixed");
  private static final CudaFunction OFFSETS = new CudaFunction("column", "take_offsets");
  private static final CudaFunction RANGES = new CudaFunction("column", "take_ranges");

  /** The widest load. */
  private static final int VECTOR_BYTES = 16;

  /** Where 32 rows hold more than this, several warps share them. */
  private static final int BYTES_PER_WARP = 8 << 10;

  private Take() {}

  /** Whether rows of this shape can be taken. */
  public static boolean supports(Column model) {
    return model.kind() == Kind.LIST
        ? model.elements().kind().isFixedWidth()
        : model.kind() != Kind.STRUCT;
  }

  /**
   * The rows of {@code source} at {@code positions}; NULL where the position is NULL or negative.
   * The source is of fixed width, of bytes, or a list of fixed-width elements.
   */
  public static DeviceColumn rows(DeviceScope scope, DeviceColumn source, DeviceColumn positions) {
    int rows = positions.size();
    if (!source.elements().kind().isFixedWidth() && source.kind() != Kind.BYTES) {
      throw new DeviceDeclinedException("a GPU does not copy nested values");
    }
    if (source.kind().isFixedWidth()) {
      DeviceColumn result = DeviceColumns.flat(scope, source.kind(), rows, true);
      scope.forEach(FIXED, rows, source, positions, result);
      return result;
    }
    boolean isList = source.kind() == Kind.LIST;
    DeviceColumn items =
        isList ? source.elements() : new DeviceColumn(Kind.BYTE, 0, source.data(), 0, 0, List.of());
    int width = items.kind().width();
    long validity = DeviceColumns.allValid(scope, rows);
    long starts = scope.allocate((long) rows * Integer.BYTES);
    Offsets offsets =
        Offsets.write(scope, OFFSETS, rows, width, source, positions, validity, starts);
    DeviceColumn taken =
        DeviceColumns.flat(scope, items.kind(), offsets.total(), items.validity() != 0);
    if (offsets.total() > 0) {
      long groups = Math.ceilDiv(rows, DeviceScope.WARP);
      int shares = (int) Math.ceilDiv((long) offsets.total() * width, groups * BYTES_PER_WARP);
      int log2Vector =
          items.data() % VECTOR_BYTES == 0
              ? Integer.numberOfTrailingZeros(VECTOR_BYTES / width)
              : 0;
      int blocks = DeviceScope.blocks(groups * shares * DeviceScope.WARP);
      scope.launch(
          RANGES, blocks, items, rows, starts, offsets.address(), taken, shares, log2Vector);
    }
    return isList
        ? DeviceColumn.list(rows, validity, offsets.address(), taken)
        : new DeviceColumn(Kind.BYTES, rows, taken.data(), validity, offsets.address(), List.of());
  }
}
