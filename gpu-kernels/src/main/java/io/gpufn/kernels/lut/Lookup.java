package io.gpufn.kernels.lut;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import java.util.BitSet;
import java.util.function.Supplier;

/** The two probes of a {@link KeySet}. Both take one argument, the keys. */
public enum Lookup implements Operation {
  /** SQL's three-valued IN. */
  CONTAINS,
  /** The key's value in a {@link CuckooTable}, or NULL. */
  GET;

  /** Smaller tables stay in a CPU's cache, where a probe costs less than a trip over PCIe. */
  private static final long MIN_GPU_TABLE_BYTES = 128 << 20;

  private static final int MIN_GPU_ROWS = 1 << 16;

  @Override
  public Batching batching() {
    return Batching.IF_COLUMNAR;
  }

  @Override
  public boolean mayPayForCopies() {
    return true;
  }

  @Override
  public Kernel kernel(Supplier<Table> table) {
    KeySet set = (KeySet) table.get();
    boolean outgrowsCache = set.bytes() >= MIN_GPU_TABLE_BYTES;
    return new Kernel() {
      @Override
      public Column run(Column... keys) {
        return Lookup.this == GET ? ((CuckooTable) set).get(keys[0]) : contains(set, keys[0]);
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... keys) {
        return Lookup.this == GET
            ? ((CuckooTable) set).get(scope, keys[0])
            : contains(scope, set, keys[0]);
      }

      @Override
      public boolean paysForCopies(int rows) {
        return outgrowsCache && rows >= MIN_GPU_ROWS;
      }
    };
  }

  private static Column contains(KeySet set, Column keys) {
    byte[] found = new byte[keys.size()];
    set.probe(keys, found);
    BitSet unknown = set.isEmpty() ? new BitSet() : Column.nullInAny(keys);
    if (set.hasNull()) {
      for (int row = 0; row < found.length; row++) {
        if (found[row] == 0) {
          unknown.set(row);
        }
      }
    }
    return Column.flat(Kind.BYTE, found.length, found, unknown);
  }

  private static DeviceColumn contains(DeviceScope scope, KeySet set, DeviceColumn keys) {
    boolean nullable = !set.isEmpty() && (set.hasNull() || keys.validity() != 0);
    DeviceColumn answers = DeviceColumns.flat(scope, Kind.BYTE, keys.size(), nullable);
    set.probe(scope, keys, answers);
    return answers;
  }
}
