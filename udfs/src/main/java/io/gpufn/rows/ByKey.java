package io.gpufn.rows;

import io.gpufn.bridge.KeyBytes;
import io.gpufn.bridge.Layout;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.KeySet;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The form of a call on one fixed-width value or string. Generated code passes those unboxed. */
public abstract class ByKey implements RowForm {
  private final Layout key;

  ByKey(Layout key) {
    this.key = key;
  }

  /** The result for a fixed-width value, given as its order key. */
  public abstract @Nullable Object ofWord(long word);

  abstract @Nullable Object ofBytes(byte[] bytes, int from, int to);

  @Nullable Object ofNull() {
    return null;
  }

  public final @Nullable Object ofText(UTF8String text) {
    if (text.getBaseObject() instanceof byte[] bytes) {
      int start = (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      return ofBytes(bytes, start, start + text.numBytes());
    }
    return ofBytes(text.getBytes(), 0, text.numBytes());
  }

  @Override
  public final @Nullable Object apply(@Nullable Object[] values) {
    Object value = values[0];
    if (value == null) {
      return ofNull();
    }
    return key.kind() == Kind.BYTES
        ? ofText((UTF8String) value)
        : ofWord(key.kind().orderKey(key.bits(value)));
  }

  /** This form for keys of any other type, which the table holds as {@link KeyBytes}. */
  final RowForm ofEncodedKeys() {
    return values -> {
      if (values[0] == null) {
        return ofNull();
      }
      KeyBytes encoded = KeyBytes.of(key, values[0]);
      return ofBytes(encoded.array(), 0, encoded.length());
    };
  }

  /** SQL's three-valued IN. */
  static final class Membership extends ByKey {
    private final KeySet set;
    private final @Nullable Boolean miss;

    Membership(Layout key, KeySet set) {
      super(key);
      this.set = set;
      miss = set.hasNull() ? null : Boolean.FALSE;
    }

    @Override
    public @Nullable Object ofWord(long word) {
      return set.contains(word) ? Boolean.TRUE : miss;
    }

    @Override
    @Nullable Object ofBytes(byte[] bytes, int from, int to) {
      return ((CuckooTable) set).addressOf(bytes, from, to) >= 0 ? Boolean.TRUE : miss;
    }

    @Override
    @Nullable Object ofNull() {
      return set.isEmpty() ? Boolean.FALSE : null;
    }
  }

  /** The key's value in a table. */
  static final class Value extends ByKey {
    private final CuckooTable table;
    private final Layout layout;

    Value(Layout key, CuckooTable table, Layout layout) {
      super(key);
      this.table = table;
      this.layout = layout;
    }

    @Override
    public @Nullable Object ofWord(long word) {
      return valueAt(table.addressOf(word));
    }

    @Override
    @Nullable Object ofBytes(byte[] bytes, int from, int to) {
      return valueAt(table.addressOf(bytes, from, to));
    }

    private @Nullable Object valueAt(long address) {
      return address < 0 ? null : layout.value(table.valuesAt(address), (int) address);
    }
  }
}
