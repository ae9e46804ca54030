package io.gpufn.kernels.topk;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.BitSet;
import java.util.List;

/** {@link ReductionSize} as a function of five columns: n, k, recall, rank and the override. */
public record TopKSize() implements Kernel {
  private static final CudaFunction SIZES = new CudaFunction("topk_size", "reduction_sizes");

  @Override
  public Column run(Column... in) {
    int rows = in[0].size();
    BitSet nulls = Column.nullInAny(in);
    long[] sizes = new long[rows];
    int[] log2s = new int[rows];
    for (int row = nulls.nextClearBit(0); row < rows; row = nulls.nextClearBit(row + 1)) {
      ReductionSize result =
          ReductionSize.of(
              in[0].bits(row),
              in[1].bits(row),
              (float) in[2].number(row),
              in[3].bits(row),
              in[4].bits(row));
      sizes[row] = result.size();
      log2s[row] = result.log2Reduction();
    }
    return Column.struct(
        nulls,
        Column.flat(Kind.LONG, rows, sizes, nulls),
        Column.flat(Kind.INT, rows, log2s, nulls));
  }

  @Override
  public DeviceColumn launch(DeviceScope scope, DeviceColumn... in) {
    int rows = in[0].size();
    long sizes = scope.allocateFilled((long) rows * Long.BYTES, 0);
    long log2s = scope.allocateFilled((long) rows * Integer.BYTES, 0);
    long validity = DeviceColumns.allValid(scope, rows);
    scope.forEach(
        SIZES, rows, in[0], in[1], in[2], in[3], in[4], sizes, log2s, validity, scope.faultFlag());
    scope.declineOnFault();
    // cuDF wants the fields of a NULL struct to be NULL too.
    return DeviceColumn.struct(
        validity,
        new DeviceColumn(Kind.LONG, rows, sizes, validity, 0, List.of()),
        new DeviceColumn(Kind.INT, rows, log2s, validity, 0, List.of()));
  }
}
