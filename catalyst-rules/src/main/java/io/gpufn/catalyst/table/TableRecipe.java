package io.gpufn.catalyst.table;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** How a {@link Table} is made from rows. Implementations are records. */
public interface TableRecipe extends Serializable {
  /** Builds the table in this thread, from all the rows. */
  Table build(List<Column> columns);

  /** Builds the table from a subquery; empty if it would take more than {@code maxBytes}. */
  default Optional<Table> build(SparkPlan input, long estimatedBytes, long maxBytes) {
    return Optional.of(build(columns(input.output(), input.executeCollect())))
        .filter(table -> table.bytes() <= maxBytes);
  }

  /** The rows as columns. */
  static List<Column> columns(Seq<Attribute> schema, InternalRow[] rows) {
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < schema.size(); i++) {
      Layout layout = Layout.of(schema.apply(i).dataType());
      ColumnBuilder builder = layout.newBuilder(rows.length);
      for (InternalRow row : rows) {
        layout.append(builder, row, i);
      }
      columns.add(builder.build());
    }
    return columns;
  }
}
