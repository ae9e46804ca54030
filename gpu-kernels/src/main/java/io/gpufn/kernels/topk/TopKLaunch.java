package io.gpufn.kernels.topk;

import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;

/** Runs {@link TopK} on one batch on a GPU, as a series of steps that narrow each row. */
final class TopKLaunch {
  private static final CudaFunction COUNT_BINS = function("count_bins");
  private static final CudaFunction BIN_WINNERS = function("bin_winners");
  private static final CudaFunction COUNT_PIECES = function("count_pieces");
  private static final CudaFunction SELECT_IN_WARP = function("select_in_warp");
  private static final CudaFunction SELECT_IN_BLOCK = function("select_in_block");
  private static final CudaFunction SORT = function("sort_candidates");
  private static final CudaFunction COUNT_WINNERS = function("count_winners");
  private static final CudaFunction WRITE_WINNERS = function("write_winners");

  /** Candidates per piece: a long row spreads over many warps or blocks. */
  private static final int MIN_SPAN = 1 << 14;

  private final TopK topK;
  private final DeviceScope scope;
  private final DeviceColumn rows;
  private final long[] scores;

  /** The memory image of {@code Candidates} in {@code topk.cu}; at first, every element. */
  private long[] candidates = {0, 0};

  private DeviceColumns.Offsets layout = new DeviceColumns.Offsets(0, 0, 0);

  TopKLaunch(TopK topK, DeviceScope scope, DeviceColumn rows) {
    this.topK = topK;
    this.scope = scope;
    this.rows = rows;
    this.scores = DeviceScope.struct(rows, rows.elements(), topK.largest() ? 0L : -1L);
  }

  private static CudaFunction function(String name) {
    return new CudaFunction("topk", name);
  }

  DeviceColumn run() {
    if (topK.mayBin()) {
      bin();
    }
    if (topK.aggregate()) {
      int span = (int) Math.min(Math.max(MIN_SPAN, 8L * topK.k()), Integer.MAX_VALUE);
      int mostPieces;
      do {
        mostPieces = select(span);
      } while (mostPieces > 1);
      if (topK.k() > DeviceScope.WARP) {
        scope.launch(SORT, rows.size(), DeviceScope.BLOCK, scores, candidates);
      }
    }
    return winners();
  }

  private void bin() {
    long lengths = DeviceColumns.lengths(scope, rows.size());
    long[] binning = {
      topK.k(), ReductionSize.wantedBins(topK.k(), topK.recall()), topK.minReduction()
    };
    scope.forEach(COUNT_BINS, rows.size(), scores, binning, lengths);
    allocateCandidates(lengths);
    scope.forEach(BIN_WINNERS, layout.total(), scores, candidates);
  }

  /** Keeps the best k of each {@code span} candidates. Returns the most pieces that a row had. */
  private int select(int span) {
    long[] before = candidates;
    long pieceCounts = DeviceColumns.lengths(scope, rows.size());
    long lengths = DeviceColumns.lengths(scope, rows.size());
    scope.forEach(COUNT_PIECES, rows.size(), scores, before, topK.k(), span, pieceCounts, lengths);
    DeviceColumns.Offsets pieces = DeviceColumns.toOffsets(scope, pieceCounts, rows.size(), 0);
    allocateCandidates(lengths);
    Object[] arguments = {scores, before, pieces.address(), topK.k(), span, candidates};
    if (topK.k() <= DeviceScope.WARP) {
      scope.forEach(SELECT_IN_WARP, (long) pieces.total() * DeviceScope.WARP, arguments);
    } else {
      scope.launch(SELECT_IN_BLOCK, pieces.total(), DeviceScope.BLOCK, arguments);
    }
    return pieces.longest();
  }

  private void allocateCandidates(long lengths) {
    layout = DeviceColumns.toOffsets(scope, lengths, rows.size(), 0);
    candidates =
        new long[] {layout.address(), scope.allocate((long) layout.total() * Integer.BYTES)};
  }

  private DeviceColumn winners() {
    int team = DeviceColumns.threadsPerRow(layout.total(), rows.size());
    long threads = (long) rows.size() * team;
    long lengths = DeviceColumns.lengths(scope, rows.size());
    scope.forEach(COUNT_WINNERS, threads, scores, candidates, team, lengths);
    DeviceColumns.Offsets offsets = DeviceColumns.toOffsets(scope, lengths, rows.size(), 0);
    DeviceColumn values = DeviceColumns.flat(scope, rows.elements().kind(), offsets.total(), false);
    DeviceColumn indices = DeviceColumns.flat(scope, Kind.INT, offsets.total(), false);
    scope.forEach(
        WRITE_WINNERS,
        threads,
        scores,
        candidates,
        team,
        offsets.address(),
        values,
        indices.data());
    return DeviceColumn.list(
        rows.size(),
        DeviceColumns.copyValidity(scope, rows),
        offsets.address(),
        DeviceColumn.struct(0, values, indices));
  }
}
