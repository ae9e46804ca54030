package io.gpufn.udf;

import io.gpufn.bridge.SharedTable;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;

/** A lookup table that has been built and broadcast; {@code io.gpufn.StaticLut} makes one. */
public interface BuiltTable {
  DataType keyType();

  /** The type of the values, if the table has them. */
  Optional<DataType> valueType();

  /** For gpufn's own use. */
  SharedTable table();
}
