package io.gpufn.calls.lut;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.GpuFnException;
import io.gpufn.bridge.Types;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.ConflictingValuesException;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** The calls of {@code in_static_lut} and {@code static_lut_get}, and their tables. */
public final class LookupCalls {
  public static final String CONTAINS = "in_static_lut";
  public static final String GET = "static_lut_get";

  private LookupCalls() {}

  public static Call contains(DataType key) {
    return Call.of(
        CONTAINS, new KeyType(key).probing(Lookup.CONTAINS, 0), DataTypes.BooleanType, key);
  }

  public static Call get(DataType key, DataType value) {
    return Call.of(GET, new KeyType(key).probing(Lookup.GET, 0), value, key)
        .jvmOnlyIf(!Types.gpuCanCopy(value), "the values are nested");
  }

  /** Builds a table in this thread. */
  public static KeySet table(DataType keyType, Column keys, @Nullable Column values) {
    KeyType type = new KeyType(keyType);
    try {
      return KeySet.of(type.encode(keys), values);
    } catch (ConflictingValuesException e) {
      throw conflict(keyType, type.find(keys, e.entry()).orElseThrow());
    }
  }

  /** The error for a key, given as a one-row column, that has two different values. */
  public static GpuFnException conflict(DataType keyType, Column key) {
    return Errors.invalidValue(
        GET,
        new InvalidInputException("pairs", "not give a key two different values", key),
        keyType);
  }
}
