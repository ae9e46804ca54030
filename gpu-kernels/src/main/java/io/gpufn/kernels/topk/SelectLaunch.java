package io.gpufn.kernels.topk;

import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Offsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Sizes and starts the exact selection of {@code topk.cu}, whose results are laid out already. */
final class SelectLaunch {
  private static final CudaFunction SUMMARIZE = new CudaFunction("topk", "summarize");

  /** As in {@code topk_pyramid.cuh} and {@code topk.cu}. */
  private static final int CHUNK = 32;

  private static final int MAX_LEVELS = 4;
  private static final int END_CHUNKS = 2;

  /** Fewer threads than this leave a GPU idle, so few rows get larger teams. */
  private static final int ENOUGH_THREADS = 1 << 15;

  /** The most that blocks take together where their buffers outgrow shared memory. */
  private static final long SCRATCH_BYTES = 64 << 20;

  private final DeviceScope scope;
  private final DeviceColumn rows;
  private final Offsets results;
  private final Kind keyKind;
  private final List<DeviceColumn> levels = new ArrayList<>();

  SelectLaunch(DeviceScope scope, DeviceColumn rows, Offsets results) {
    this.scope = scope;
    this.rows = rows;
    this.results = results;
    keyKind = rows.elements().kind().width() == Long.BYTES ? Kind.LONG : Kind.INT;
  }

  /** Past this many entries, the level above has enough to rule half of them out. */
  private long longestDirect() {
    return 2L * CHUNK * (results.longest() + (long) END_CHUNKS);
  }

  /** Adds levels, two at a time, until no row is long on the highest. */
  void buildPyramid(boolean largest) {
    for (long longest = results.longestInput();
        longest > longestDirect() && levels.size() < MAX_LEVELS;
        longest /= CHUNK * CHUNK) {
      DeviceColumn values = levels.isEmpty() ? rows.elements() : levels.getLast();
      long flip = largest || !levels.isEmpty() ? 0 : -1;
      DeviceColumn lower = addLevel(values);
      DeviceColumn upper = addLevel(lower);
      int blocks = DeviceScope.blocks((long) upper.size() * DeviceScope.WARP);
      scope.launch(SUMMARIZE.forKind(values.kind()), blocks, values, flip, lower, upper);
    }
  }

  private DeviceColumn addLevel(DeviceColumn below) {
    int size = Math.ceilDiv(below.size(), CHUNK);
    levels.add(DeviceColumns.flat(scope, keyKind, size, below.validity() != 0));
    return levels.getLast();
  }

  void run(long[] scores, DeviceColumn bins, DeviceColumn result) {
    long keep = results.longest() + (levels.isEmpty() ? 0L : END_CHUNKS);
    // With this many slots, what passes the first threshold fits for input in random order.
    long roomy = 2 * Long.highestOneBit(keep * 7 / 4 - 1);
    long needed = Math.min(roomy, results.longestInput());
    int team = team(needed);
    long capacity = Math.max(needed, team);
    long parentBytes = levels.isEmpty() ? 0 : Math.ceilDiv(keep + keep / 8, 4) * 4 * Integer.BYTES;
    long teamBytes = capacity * 2 * keyKind.width() + parentBytes;
    long blockBytes = teamBytes * (DeviceScope.BLOCK / team);

    int blocks = DeviceScope.blocks((long) rows.size() * team);
    boolean fitsShared = blockBytes <= scope.maxSharedBytes();
    if (!fitsShared) {
      blocks = Math.clamp(SCRATCH_BYTES / blockBytes, 1, blocks);
    }
    List<DeviceColumn> pyramid = new ArrayList<>(levels);
    pyramid.addAll(Collections.nCopies(MAX_LEVELS - levels.size(), DeviceColumn.ABSENT));
    long[] selection =
        DeviceScope.struct(
            scores,
            bins,
            bins.elements(),
            DeviceScope.struct(pyramid.toArray()),
            levels.size(),
            result,
            result.elements().children().getFirst(),
            result.elements().children().getLast(),
            fitsShared ? 0L : scope.allocate(blocks * blockBytes),
            teamBytes,
            capacity,
            results.longest(),
            longestDirect());
    boolean direct = levels.isEmpty() && bins.equals(DeviceColumn.ABSENT);
    CudaFunction select = new CudaFunction("topk", (direct ? "select_direct_" : "select_") + team);
    scope.launchSharing(
        select.forKind(rows.elements().kind()),
        blocks,
        fitsShared ? (int) blockBytes : 0,
        (Object) selection);
  }

  /**
   * The threads that work on one row: each has two slots of the buffer, or in a warp up to four.
   */
  private int team(long capacity) {
    for (int team = 8; team <= DeviceScope.WARP; team *= 2) {
      boolean keepsGpuBusy =
          (long) rows.size() * team >= ENOUGH_THREADS || results.longestInput() <= 16 * team;
      if (keepsGpuBusy && capacity <= (team == DeviceScope.WARP ? 4L : 2L) * team) {
        return team;
      }
    }
    return DeviceScope.BLOCK;
  }
}
