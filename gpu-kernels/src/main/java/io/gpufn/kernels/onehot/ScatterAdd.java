package io.gpufn.kernels.onehot;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;

/**
 * Sums vectors of one width by their index, into {@code depth} rows laid end to end. NULL indices,
 * vectors and elements add nothing. As a {@link Kernel} it returns those sums, not one value a row.
 */
public record ScatterAdd(int depth, int width) implements Kernel {
  private static final CudaFunction SCATTER_ADD = new CudaFunction("onehot", "scatter_add");

  public ScatterAdd {
    long bytes = (long) depth * width * Double.BYTES;
    if (bytes > Limits.MAX_VALUE_BYTES) {
      throw new InvalidInputException(
          "depth", "give a result of at most " + Limits.MAX_VALUE_BYTES + " bytes", bytes);
    }
  }

  public void addTo(double[] sums, Column indices, Column vectors) {
    for (int row = 0; row < indices.size(); row++) {
      if (!indices.isNull(row) && !vectors.isNull(row)) {
        addTo(sums, indices.bits(row), vectors.elements(), vectors.start(row), vectors.length(row));
      }
    }
  }

  /** Adds one vector, which is a stretch of {@code values}. */
  public void addTo(double[] sums, long index, Column values, int from, int length) {
    if (index < 0 || index >= depth) {
      throw new InvalidInputException("index", "be in [0, " + depth + ")", index);
    }
    if (length != width) {
      throw new InvalidInputException(
          "vector", "have the same length in every row, " + width, length);
    }
    for (int i = 0, to = (int) index * width; i < width; i++) {
      sums[to + i] += values.isNull(from + i) ? 0 : values.number(from + i);
    }
  }

  @Override
  public Column run(Column... arguments) {
    double[] sums = new double[depth * width];
    addTo(sums, arguments[0], arguments[1]);
    return Column.flat(Kind.DOUBLE, sums.length, sums, null);
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
    DeviceColumn vectors = arguments[1];
    long sums = scope.allocateFilled((long) depth * width * Double.BYTES, 0);
    int team = DeviceColumns.threadsPerRow(width, 1, 1);
    scope.forEach(
        SCATTER_ADD,
        (long) vectors.size() * team,
        arguments[0],
        vectors,
        vectors.elements(),
        depth,
        width,
        team,
        sums,
        scope.faultFlag());
    scope.declineOnFault();
    return new DeviceColumn(Kind.DOUBLE, depth * width, sums, 0, 0, List.of());
  }
}
