package io.gpufn.udf;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.kernels.column.Column;
import java.util.Map;
import org.apache.spark.sql.types.DataType;

/** {@code static_lut_get(key)} in fixed pairs, which are built once and broadcast if large. */
public final class StaticLutGetUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  public StaticLutGetUdf(DataType keyType, DataType valueType, Map<?, ?> pairs) {
    super(call(keyType, valueType, pairs));
  }

  /** Probes a table that is broadcast already, such as a {@code StaticLut} of two columns. */
  public StaticLutGetUdf(BuiltTable pairs) {
    super(
        LookupCalls.get(
                pairs.keyType(),
                pairs
                    .valueType()
                    .orElseThrow(() -> new IllegalArgumentException("The table has no values")))
            .withTable(pairs.table()));
  }

  private static Call call(DataType keyType, DataType valueType, Map<?, ?> pairs) {
    Column keys = Constants.column(keyType, pairs.keySet());
    Column values = Constants.column(valueType, pairs.values());
    return LookupCalls.get(keyType, valueType)
        .withTable(
            SharedTable.ofConstant(
                LookupCalls.table(keyType, keys, values), new Column[] {keys, values}));
  }
}
