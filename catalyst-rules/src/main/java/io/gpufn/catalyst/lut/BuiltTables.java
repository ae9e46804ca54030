package io.gpufn.catalyst.lut;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.table.BuildTable;
import io.gpufn.catalyst.table.TableIdExec;
import java.util.Objects;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Builds a lookup table from a Dataset at once, for the Java API. */
public final class BuiltTables {
  private BuiltTables() {}

  /** Builds and broadcasts the table of a Dataset of keys, or of keys and values. */
  public static SharedTable build(Dataset<?> rows) {
    StructType schema = rows.schema();
    DataType key = schema.size() == 0 ? DataTypes.NullType : schema.apply(0).dataType();
    if (schema.size() < 1
        || schema.size() > 2
        || !RowOrdering.isOrderable(key)
        || !Layout.supports(schema)) {
      throw new IllegalArgumentException(
          "A StaticLut needs a column of keys that IN can compare, and at most one of values, but got "
              + schema.toDDL());
    }
    QueryExecution query = rows.queryExecution();
    QueryExecution build =
        query
            .sparkSession()
            .sessionState()
            .executePlan(
                BuildTable.of(new KeySetRecipe(key, false), query.analyzed(), false),
                CommandExecutionMode.ALL());
    return SQLExecution.withNewExecutionId(
        build,
        Option.apply("StaticLut"),
        () -> {
          long id = build.executedPlan().executeCollect()[0].getLong(0);
          SharedTable.requireFits("StaticLut", id);
          return Objects.requireNonNull(
              TableIdExec.in(build.executedPlan()).orElseThrow().exchange().result().table());
        });
  }
}
