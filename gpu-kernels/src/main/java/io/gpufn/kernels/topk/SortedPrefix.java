package io.gpufn.kernels.topk;

import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.column.Column;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The first k elements of each list as Spark's {@code sort_array} orders them, without the sort.
 */
public record SortedPrefix(int k, boolean ascending) implements HostKernel {
  @Override
  public Column run(Column... arguments) {
    Column rows = arguments[0];
    Column values = rows.elements();
    int[] offsets = new int[rows.size() + 1];
    for (int row = 0; row < rows.size(); row++) {
      offsets[row + 1] = offsets[row] + Math.min(k, rows.length(row));
    }
    // NULLs come first when ascending, and last when descending.
    int[] positions = new int[offsets[rows.size()]];
    Arrays.fill(positions, -1);
    BitSet nulls = values.nulls();
    for (int row = 0; row < rows.size(); row++) {
      int leading =
          ascending && nulls != null ? nulls.get(rows.start(row), rows.end(row)).cardinality() : 0;
      if (leading < k) {
        int[] best =
            Selection.best(values, rows.start(row), rows.end(row), k - leading, !ascending);
        System.arraycopy(best, 0, positions, offsets[row] + leading, best.length);
      }
    }
    return Column.list(
        rows.size(), offsets, rows.nulls(), values.take(positions, positions.length));
  }
}
