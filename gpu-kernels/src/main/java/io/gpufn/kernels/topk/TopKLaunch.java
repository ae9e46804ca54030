package io.gpufn.kernels.topk;

import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Offsets;
import java.util.List;

/** Runs {@link TopK} on one batch on a GPU: bins the rows that are binned, then selects. */
final class TopKLaunch {
  private static final CudaFunction BIN_OFFSETS = new CudaFunction("topk_bins", "bin_offsets");
  private static final CudaFunction WINNERS = new CudaFunction("topk_bins", "winners");
  private static final CudaFunction PLACES = new CudaFunction("topk_bins", "winner_places");
  private static final CudaFunction WRITE = new CudaFunction("topk_bins", "write_winners");
  private static final CudaFunction RESULT_OFFSETS = new CudaFunction("topk", "result_offsets");

  /** As in {@code topk_bins.cu}. */
  private static final int BINS_PER_THREAD = 4;

  /** Enough that merging a thread's winners with the others' costs little beside finding them. */
  private static final int LAPS_PER_THREAD = 128;

  private final TopK topK;
  private final DeviceScope scope;
  private final DeviceColumn rows;
  private final Kind kind;

  /** The memory image of {@code Scores} in {@code topk_scores.cuh}. */
  private final long[] scores;

  TopKLaunch(TopK topK, DeviceScope scope, DeviceColumn rows) {
    this.topK = topK;
    this.scope = scope;
    this.rows = rows;
    kind = rows.elements().kind();
    scores = DeviceScope.struct(rows, rows.elements(), topK.largest() ? 0L : -1L);
  }

  DeviceColumn run() {
    // A binned row has at least k bins.
    boolean mayBin =
        !topK.aggregate()
            || (topK.mayBin() && rows.elements().size() / topK.minReduction() >= topK.k());
    DeviceColumn bins = mayBin && rows.size() > 0 ? bins() : DeviceColumn.ABSENT;
    return topK.aggregate() || rows.size() == 0 ? select(bins) : winners(bins);
  }

  /** For each row, a list of the positions of its bins' winners. */
  private DeviceColumn bins() {
    long[] binning = {
      topK.k(), ReductionSize.wantedBins(topK.k(), topK.recall()), topK.minReduction()
    };
    Offsets layout = Offsets.write(scope, BIN_OFFSETS, rows.size(), 0, scores, binning);
    int count = layout.total();
    if (count == 0 && topK.aggregate()) {
      return DeviceColumn.ABSENT;
    }
    long positions = scope.allocateFilled((long) count * Integer.BYTES, 0xFF);
    long filled = scope.allocateFilled(DeviceColumns.maskBytes(count), 0);
    DeviceColumn winners = new DeviceColumn(Kind.INT, count, positions, filled, 0, List.of());
    DeviceColumn bins = DeviceColumn.list(rows.size(), 0, layout.address(), winners);
    int shares = rows.elements().size() / Math.max(count, 1) / LAPS_PER_THREAD + 1;
    long threads = (long) count / BINS_PER_THREAD * shares;
    scope.forEach(WINNERS.forKind(kind), threads, scores, binning, image(bins), shares);
    return bins;
  }

  private static long[] image(DeviceColumn bins) {
    return DeviceScope.struct(bins, bins.elements());
  }

  private DeviceColumn select(DeviceColumn bins) {
    Offsets layout =
        Offsets.write(scope, RESULT_OFFSETS, rows.size(), 0, scores, image(bins), topK.k());
    DeviceColumn result = newResult(layout.address(), layout.total());
    if (layout.total() > 0) {
      SelectLaunch launch = new SelectLaunch(scope, rows, layout);
      if (bins.equals(DeviceColumn.ABSENT)) {
        launch.buildPyramid(topK.largest());
      }
      launch.run(scores, bins, result);
    }
    return result;
  }

  private DeviceColumn winners(DeviceColumn bins) {
    int count = bins.elements().size();
    Offsets places = Offsets.write(scope, PLACES, count, 0, (Object) image(bins));
    long offsets = scope.allocate((rows.size() + 1L) * Integer.BYTES);
    DeviceColumn result = newResult(offsets, places.total());
    List<DeviceColumn> fields = result.elements().children();
    scope.forEach(
        WRITE,
        Math.max(count, rows.size()),
        scores,
        image(bins),
        places.address(),
        offsets,
        fields.getFirst(),
        fields.getLast().data());
    return result;
  }

  private DeviceColumn newResult(long offsets, int count) {
    return DeviceColumn.list(
        rows.size(),
        DeviceColumns.copyValidity(scope, rows),
        offsets,
        DeviceColumn.struct(
            0,
            DeviceColumns.flat(scope, kind, count, false),
            DeviceColumns.flat(scope, Kind.INT, count, false)));
  }
}
