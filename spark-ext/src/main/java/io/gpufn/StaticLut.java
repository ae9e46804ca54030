package io.gpufn;

import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.lut.BuiltTableLiteral;
import io.gpufn.catalyst.lut.BuiltTables;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.udf.BuiltTable;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * A lookup table that is built once and used by any number of queries. It is a snapshot: later
 * changes to its source do not reach it. Closing frees it on the driver, the executors and their
 * GPUs, and queries that still use it then fail.
 */
public final class StaticLut implements BuiltTable, AutoCloseable {
  private final StructType schema;
  private final SharedTable table;

  private StaticLut(Dataset<?> rows) {
    schema = rows.schema();
    table = BuiltTables.build(rows);
  }

  /** Builds the table from a column of keys, or a column of keys and one of values. */
  public static StaticLut of(Dataset<?> rows) {
    return new StaticLut(rows);
  }

  /** The number of distinct keys other than NULL. */
  public long size() {
    return ((KeySet) table.get()).size();
  }

  /** The table's size in memory. */
  public long bytes() {
    return table.get().bytes();
  }

  @Override
  public DataType keyType() {
    return schema.apply(0).dataType();
  }

  @Override
  public Optional<DataType> valueType() {
    return schema.size() > 1 ? Optional.of(schema.apply(1).dataType()) : Optional.empty();
  }

  @Override
  public SharedTable table() {
    return table;
  }

  Column asArgument() {
    return ExpressionUtils.column(new BuiltTableLiteral(this));
  }

  @Override
  public void close() {
    table.close();
  }
}
