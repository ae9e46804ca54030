package io.gpufn.catalyst.table;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** How a {@link Table} is made from rows. Implementations are records. */
public interface TableRecipe extends Serializable {
  /** Builds the table in this thread, from all the rows. */
  Table build(List<Column> columns);

  /**
   * What came of a subquery's rows.
   *
   * @param table null if it would have been too large
   * @param hasNull whether the first column held a NULL
   */
  record Built(@Nullable Table table, long rows, boolean hasNull) {}

  /** The plan that {@link #build(SparkPlan, long)} reads: the rows, or an exchange of them. */
  default SparkPlan stage(SparkPlan rows, LogicalPlan source, long maxBytes) {
    return rows;
  }

  /** Builds the table from a subquery, unless it would take more than {@code maxBytes}. */
  default Built build(SparkPlan input, long maxBytes) {
    List<Column> columns = columns(input.output(), input.executeCollect());
    Table table = build(columns);
    Column first = columns.getFirst();
    return new Built(table.bytes() <= maxBytes ? table : null, first.size(), first.nulls() != null);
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
