package io.gpufn.calls.lut;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.KeyBytes;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.lut.Entries;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * How keys of one type are looked up. Tables know fixed-width values and bytes. Any other key, such
 * as a collated string or a struct, is first encoded as {@link KeyBytes}.
 */
public record KeyType(DataType type) implements Serializable {
  public boolean needsEncoding() {
    return Types.isCollated(type)
        || type instanceof StructType
        || type instanceof ArrayType
        || (type instanceof UserDefinedType<?> custom
            && new KeyType(custom.sqlType()).needsEncoding());
  }

  /** The keys as a table takes them. */
  public Column encode(Column keys) {
    return needsEncoding() ? toBytes(keys) : keys;
  }

  /**
   * Whether a sort needs {@link #toBytes}. A wide decimal's own bytes are equal but not ordered.
   */
  public boolean sortNeedsEncoding() {
    return needsEncoding() || (type instanceof DecimalType && !Types.isFixedWidth(type));
  }

  /** The keys as bytes whose unsigned order is theirs. */
  public Column toBytes(Column keys) {
    return KeyBytes.column(Layout.of(type), keys);
  }

  /** The first of {@code keys} that a table takes for {@code entry}'s, as a one-row column. */
  public Optional<Column> find(Column keys, Entries entry) {
    Column encoded = encode(keys);
    return IntStream.range(0, keys.size())
        .filter(row -> !keys.isNull(row) && entry.hasKey(0, encoded, row))
        .mapToObj(row -> keys.slice(row, row + 1))
        .findFirst();
  }

  /** The operation, taking keys of this type inside {@code levels} arrays. */
  public Operation probing(Operation operation, int levels) {
    return needsEncoding() ? new Encoded(this, levels, operation) : operation;
  }

  /** An operation whose keys are encoded first, which only the JVM can do. */
  public record Encoded(KeyType keys, int levels, Operation operation) implements Operation {
    @Override
    public Batching batching() {
      return operation.batching();
    }

    @Override
    public Kernel kernel(Supplier<Table> table) {
      Kernel inner = operation.kernel(table);
      Layout layout = Layout.of(keys.type);
      UnaryOperator<Column> encode = column -> KeyBytes.column(layout, column);
      return new Kernel() {
        @Override
        public Column run(Column... arguments) {
          try {
            return inner.run(arguments[0].mapInner(levels, encode));
          } catch (InvalidInputException e) {
            throw e.value() instanceof Column refused
                ? e.showing(original(arguments[0], refused))
                : e;
          }
        }

        @Override
        public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
          Column encoded = DeviceColumns.download(scope, arguments[0]).mapInner(levels, encode);
          return inner.launch(scope, DeviceColumns.upload(scope, encoded));
        }
      };
    }

    private String original(Column argument, Column refused) {
      Column innermost = argument;
      for (int level = 0; level < levels; level++) {
        innermost = innermost.elements();
      }
      Column key = keys.find(innermost, Entries.of(refused, null, 0)).orElseThrow();
      return Errors.sql(Layout.of(keys.type).value(key, 0), keys.type);
    }
  }
}
