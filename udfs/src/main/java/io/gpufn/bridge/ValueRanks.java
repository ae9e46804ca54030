package io.gpufn.bridge;

import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.sort.RowOrder;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/**
 * Replaces innermost values that kernels cannot compare, such as strings and structs, by INTs in
 * the same order. A decimal zero becomes 0.
 */
public record ValueRanks(DataType type) implements HostKernel {

  @Override
  public Column run(Column... arguments) {
    int levels = arguments[0].nesting() - Types.nesting(type);
    return arguments[0].mapInner(levels, this::ranks);
  }

  private Column ranks(Column column) {
    KeyType keys = new KeyType(type);
    Column values = keys.sortNeedsEncoding() ? keys.toBytes(column) : column;
    int[] ranks = new int[column.size()];
    int rank = 0;
    int previous = -1;
    for (int row : RowOrder.ascending(values)) {
      rank += previous >= 0 && values.same(row, values, previous) ? 0 : 1;
      int sign =
          type instanceof DecimalType && !column.isNull(row)
              ? WideDecimals.get(column, row, 0).signum()
              : 1;
      ranks[row] = sign < 0 ? rank - ranks.length - 1 : sign * rank;
      previous = row;
    }
    return Column.flat(Kind.INT, ranks.length, ranks, column.nulls());
  }
}
