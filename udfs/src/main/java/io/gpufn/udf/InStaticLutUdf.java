package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.kernels.column.Column;
import java.util.Collection;
import org.apache.spark.sql.types.DataType;

/** {@code in_static_lut(key)} against a fixed set, which is built once and broadcast if large. */
public final class InStaticLutUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public InStaticLutUdf(DataType keyType, Collection<?> set) {
    super(call(keyType, Constants.column(keyType, set)));
  }

  /** Probes a table that is broadcast already, such as a {@code StaticLut}. */
  public InStaticLutUdf(BuiltTable set) {
    super(LookupCalls.contains(set.keyType()).withTable(set.table()));
  }

  private static Call call(DataType keyType, Column keys) {
    return LookupCalls.contains(keyType)
        .withTable(SharedTable.ofConstant(LookupCalls.table(keyType, keys, null), keys));
  }
}
