package io.gpufn.catalyst.lut;

import io.gpufn.bridge.Errors;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.KeySet;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;

/**
 * Builds a {@link KeySet} from a column of keys and perhaps one of values.
 *
 * @param packed whether the input is one row whose arrays hold the keys and values
 */
public record KeySetRecipe(DataType keyType, boolean packed) implements TableRecipe {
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
  public Optional<Table> build(SparkPlan input, long estimatedBytes, long maxBytes) {
    // These rows are on the driver already.
    return packed || input instanceof LocalTableScanExec
        ? TableRecipe.super.build(input, estimatedBytes, maxBytes)
        : new DistributedBuild(keyType, input, maxBytes).run(estimatedBytes);
  }

  @Override
  public String toString() {
    return "cuckoo table of " + keyType.sql();
  }
}
