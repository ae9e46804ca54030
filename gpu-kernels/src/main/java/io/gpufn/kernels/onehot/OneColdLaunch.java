package io.gpufn.kernels.onehot;

import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceScope;

/** Runs {@link OneCold} on a GPU. */
final class OneColdLaunch {
  private static final CudaFunction ROWS = new CudaFunction("one_cold", "rows");
  private static final CudaFunction PIECES = new CudaFunction("one_cold", "pieces");
  private static final CudaFunction JOIN = new CudaFunction("one_cold", "join_pieces");

  /** The scores in a {@code Piece} of {@code one_cold.cu}, and its size. */
  private static final int PIECE = 2048;

  private static final int PIECE_BYTES = 48;

  /** The scores that a thread has in a row of mean length, and the most before a row is cut up. */
  private static final int USUAL_SHARE = 16;

  private static final int LARGEST_SHARE = 256;

  private OneColdLaunch() {}

  /** {@code labels} is negative where the call has none. */
  static DeviceColumn decode(DeviceScope scope, DeviceColumn rows, int labels) {
    DeviceColumn scores = rows.elements();
    DeviceColumn out = DeviceColumns.flat(scope, Kind.INT, rows.size(), true);
    int team = DeviceColumns.threadsPerRow(scores.size(), rows.size(), USUAL_SHARE);
    int longest = LARGEST_SHARE * team;
    long mostPieces = (long) scores.size() / longest + scores.size() / PIECE;
    long counts = scope.allocateFilled(2 * Integer.BYTES, 0);
    Object job =
        DeviceScope.struct(
            rows, scores, out, scope.allocate(mostPieces * PIECE_BYTES), counts, labels);
    int blocks = DeviceScope.blocks((long) rows.size() * team);
    int log2Team = Integer.numberOfTrailingZeros(team);
    scope.launch(ROWS.forKind(scores.kind()), blocks, job, log2Team, longest);
    int[] misfitsAndPieces = (int[]) scope.read(Kind.INT, counts, 2);
    if (misfitsAndPieces[0] != 0) {
      throw DeviceDeclinedException.refusedValue();
    }
    long pieces = misfitsAndPieces[1];
    scope.forEach(PIECES.forKind(scores.kind()), pieces * DeviceScope.WARP, job);
    scope.forEach(JOIN, pieces * DeviceScope.BLOCK, job);
    return out;
  }
}
