package io.gpufn.bridge;

import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;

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
    Layout layout = Layout.of(type);
    List<Integer> rows = new ArrayList<>();
    Object[] values = new Object[column.size()];
    for (int row = 0; row < values.length; row++) {
      values[row] = layout.value(column, row);
      if (values[row] != null) {
        rows.add(row);
      }
    }
    Comparator<Integer> order = Comparator.comparing(row -> values[row], Types.order(type));
    rows.sort(order);
    int[] ranks = new int[values.length];
    int rank = 0;
    for (int i = 0; i < rows.size(); i++) {
      int row = rows.get(i);
      rank += i > 0 && order.compare(rows.get(i - 1), row) == 0 ? 0 : 1;
      int sign = values[row] instanceof Decimal number ? number.toJavaBigDecimal().signum() : 1;
      ranks[row] = sign < 0 ? rank - rows.size() - 1 : sign * rank;
    }
    return Column.flat(Kind.INT, ranks.length, ranks, column.nulls());
  }
}
