package io.gpufn.kernels.scan;

import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Runs {@link PrefixScan} on one batch on a GPU, each row in the way that suits its length. */
final class ScanLaunch {
  private static final CudaFunction CHECK_OPTIONS = new CudaFunction("scan", "check_options");
  private static final CudaFunction COUNT_TILES = new CudaFunction("scan", "count_tiles");

  /** The longest row for one thread, and for tiles of one warp. Float results depend on both. */
  private static final int SHORT_ROW = 32;

  private static final int MEDIUM_ROW = 1024;

  /** The size of {@code TileState} in {@code scan.cu}. */
  private static final int TILE_STATE_BYTES = 64;

  private final PrefixScan scan;
  private final DeviceScope scope;
  private final DeviceColumn rows;
  private final DeviceColumn results;

  /** The memory image of {@code Scan} in {@code scan.cu}. */
  private final long[] image;

  ScanLaunch(PrefixScan scan, DeviceScope scope, List<DeviceColumn> operands) {
    this.scan = scan;
    this.scope = scope;
    rows = operands.get(0);
    DeviceColumn values = rows.elements();
    boolean nullable = values.validity() != 0 || scan.exclusive();
    results = DeviceColumns.flat(scope, scan.resultKind(values.kind()), values.size(), nullable);
    Stream<Object> columns = operands.stream().flatMap(each -> Stream.of(each, each.elements()));
    Stream<Object> rest =
        Stream.of(
            results,
            scope.allocateFilled(rows.size(), 0),
            scope.faultFlag(),
            (long) scan.op().ordinal(),
            scan.exclusive() ? 1L : 0L,
            scan.reverse() ? 1L : 0L,
            scan.refuseOverflow() && !scan.floating() ? 1L : 0L);
    image = DeviceScope.struct(Stream.concat(columns, rest).toArray());
  }

  DeviceColumn run() {
    if (!scan.options().isEmpty()) {
      scope.forEach(CHECK_OPTIONS, rows.size(), image, scan.floating());
      scope.declineOnFault();
    }
    scanTiles(SHORT_ROW, MEDIUM_ROW, DeviceScope.WARP);
    scanTiles(MEDIUM_ROW, Integer.MAX_VALUE, DeviceScope.BLOCK);
    scope.forEach(function("in_order"), rows.size(), image, SHORT_ROW);
    scope.declineOnFault();
    return DeviceColumns.withElements(scope, rows, results);
  }

  private void scanTiles(int shortest, int longest, int threads) {
    if (rows.elements().size() <= shortest) {
      return;
    }
    long counts = DeviceColumns.lengths(scope, rows.size());
    scope.forEach(COUNT_TILES, rows.size(), rows, shortest, longest, threads, counts);
    DeviceColumns.Offsets tiles = DeviceColumns.toOffsets(scope, counts, rows.size(), 0);
    long states = scope.allocateFilled((long) tiles.total() * TILE_STATE_BYTES, 0);
    long nextTile = scope.allocateFilled(Integer.BYTES, 0);
    scope.launch(
        function("tiles_" + threads),
        tiles.total(),
        threads,
        image,
        tiles.address(),
        states,
        nextTile);
  }

  private CudaFunction function(String shape) {
    String operator = scan.op().name().toLowerCase(Locale.ROOT);
    if (scan.has(ScanOption.WEIGHT)) {
      operator = "recurrence";
    } else if (scan.isClamped()) {
      operator = "clamped";
    }
    String name = scan.op().picks() ? "pick" : operator + (scan.floating() ? "_double" : "_long");
    return new CudaFunction("scan", name + "_" + shape);
  }
}
