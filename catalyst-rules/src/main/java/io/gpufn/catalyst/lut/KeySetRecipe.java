package io.gpufn.catalyst.lut;

import io.gpufn.bridge.Errors;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.columnar.BlockExchangeExec;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.KeySet;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;

/**
 * Builds a {@link KeySet} from a column of keys and perhaps one of values.
 *
 * @param packed whether the input is one row whose arrays hold the keys and values
 */
public record KeySetRecipe(DataType keyType, boolean packed) implements TableRecipe {
  private static final int MAX_COLLECTED_ROWS = 10_000;

  @Override
  public Table build(List<Column> columns) {
    List<Column> flat = packed ? columns.stream().map(Column::elements).toList() : columns;
    if (packed && columns.get(0).isNull(0)) {
      String function = columns.size() > 1 ? LookupCalls.GET : LookupCalls.CONTAINS;
      throw Errors.invalidValue(
          function, "`" + (columns.size() > 1 ? "pairs" : "set") + "` must not be NULL");
    }
    return LookupCalls.table(keyType, flat.get(0), flat.size() > 1 ? flat.get(1) : null);
  }

  @Override
  public SparkPlan stage(SparkPlan rows, LogicalPlan source, long maxBytes) {
    return packed || isAtHand(source)
        ? rows
        : ShardedBuild.exchange(keyType, rows, Trees.estimatedBytes(source), maxBytes);
  }

  /** Whether the rows are on the driver already, or as good as. */
  private static boolean isAtHand(LogicalPlan rows) {
    LogicalPlan source = rows instanceof Project project ? project.child() : rows;
    return source instanceof LocalRelation
        || source instanceof OneRowRelation
        || (source instanceof Range range && range.numElements().toDouble() <= MAX_COLLECTED_ROWS);
  }

  @Override
  public Built build(SparkPlan input, long maxBytes) {
    // No join could stand in for a single array.
    return BlockExchangeExec.readBy(input)
        .filter(ShardedBuild::isItsExchange)
        .map(keys -> new ShardedBuild(keys, maxBytes).run())
        .orElseGet(() -> TableRecipe.super.build(input, packed ? Long.MAX_VALUE : maxBytes));
  }

  @Override
  public String toString() {
    return "cuckoo table of " + keyType.sql();
  }
}
