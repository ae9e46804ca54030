package io.gpufn.calls.lut;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.bridge.WideDecimals;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.lut.Entries;
import io.gpufn.shims.Spark40;
import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * How keys of one type are looked up. Tables know fixed-width values and bytes. Any other key, such
 * as a collated string or a struct, is first encoded as bytes that compare as Spark compares the
 * keys.
 */
public record KeyType(DataType type) implements Serializable {
  public boolean needsEncoding() {
    return Spark40.isCollated(type)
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
    Layout layout = Layout.of(type);
    ColumnBuilder encoded = new ColumnBuilder(Kind.BYTES, keys.size());
    Output out = new Output();
    for (int row = 0; row < keys.size(); row++) {
      if (keys.isNull(row)) {
        encoded.appendNull();
      } else {
        out.buffer.clear();
        write(layout, keys, row, out);
        encoded.appendBytes(out.buffer.array(), 0, out.buffer.position());
      }
    }
    return encoded.build();
  }

  private static final class Output {
    ByteBuffer buffer = ByteBuffer.allocate(64);

    ByteBuffer room(int bytes) {
      if (buffer.remaining() < bytes) {
        buffer = ByteBuffer.allocate(2 * (buffer.capacity() + bytes)).put(buffer.flip());
      }
      return buffer;
    }

    /** Ends in two zeros, and escapes its own, so that a prefix sorts first. */
    void bytes(byte[] bytes, int from, int length) {
      ByteBuffer out = room(2 * length + 2);
      for (int i = from; i < from + length; i++) {
        out.put(bytes[i]);
        if (bytes[i] == 0) {
          out.put((byte) 1);
        }
      }
      out.putShort((short) 0);
    }

    void signed(long value) {
      room(Long.BYTES).putLong(value ^ Long.MIN_VALUE);
    }
  }

  private static void write(Layout layout, Column column, int row, Output out) {
    if (column.kind().isFixedWidth()) {
      out.signed(column.orderKey(row));
    } else if (layout.type() instanceof DecimalType) {
      BigInteger unscaled = WideDecimals.get(column, row, 0).unscaledValue();
      out.signed(unscaled.shiftRight(Long.SIZE).longValue());
      out.room(Long.BYTES).putLong(unscaled.longValue());
    } else if (layout.isCollated() && layout.type() instanceof StringType text) {
      byte[] key =
          Spark40.sortKey(text, (UTF8String) Objects.requireNonNull(layout.value(column, row)));
      out.bytes(key, 0, key.length);
    } else if (column.kind() == Kind.BYTES) {
      out.bytes((byte[]) column.data(), column.start(row), column.length(row));
    } else if (column.kind() == Kind.LIST) {
      for (int i = column.start(row); i < column.end(row); i++) {
        writeNullable(layout.child(0), column.elements(), i, out);
      }
      out.room(1).put((byte) 0);
    } else {
      for (int i = 0; i < column.childCount(); i++) {
        writeNullable(layout.child(i), column.child(i), row, out);
      }
    }
  }

  private static void writeNullable(Layout layout, Column column, int row, Output out) {
    out.room(1).put((byte) (column.isNull(row) ? 1 : 2));
    if (!column.isNull(row)) {
      write(layout, column, row, out);
    }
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
  record Encoded(KeyType keys, int levels, Operation operation) implements Operation {
    @Override
    public Batching batching() {
      return operation.batching();
    }

    @Override
    public Kernel kernel(Supplier<Table> table) {
      Kernel inner = operation.kernel(table);
      return new Kernel() {
        @Override
        public Column run(Column... arguments) {
          try {
            return inner.run(arguments[0].mapInner(levels, keys::encode));
          } catch (InvalidInputException e) {
            throw e.value() instanceof Column refused
                ? e.showing(original(arguments[0], refused))
                : e;
          }
        }

        @Override
        public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
          Column encoded =
              DeviceColumns.download(scope, arguments[0]).mapInner(levels, keys::encode);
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
