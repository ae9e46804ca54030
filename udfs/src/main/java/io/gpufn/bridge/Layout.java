package io.gpufn.bridge;

import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts between Spark's values of one type and the kernels' {@link Column}s. */
public final class Layout implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int MIN_BULK_COPY = 16;

  private enum Form {
    NULL,
    BOOLEAN,
    NUMBER,
    DECIMAL,
    STRING,
    BINARY,
    ARRAY,
    MAP,
    STRUCT
  }

  private final DataType type;
  private final Form form;
  private final Kind kind;
  private final Layout[] children;
  private final boolean isCollated;
  private transient @Nullable Comparator<Object> order;

  private Layout(DataType type, Form form, Kind kind, DataType... children) {
    this.type = type;
    this.form = form;
    this.kind = kind;
    this.isCollated = Types.isCollated(type);
    this.children = Stream.of(children).map(Layout::of).toArray(Layout[]::new);
  }

  /** Whether values of this type fit in a column. */
  public static boolean supports(DataType type) {
    try {
      of(type);
      return true;
    } catch (UnsupportedOperationException e) {
      return false;
    }
  }

  public static Layout of(DataType type) {
    return switch (type) {
      case UserDefinedType<?> custom -> of(custom.sqlType());
      case ArrayType array -> new Layout(type, Form.ARRAY, Kind.LIST, array.elementType());
      case MapType map -> {
        DataType entry = new StructType().add("key", map.keyType()).add("value", map.valueType());
        yield new Layout(type, Form.MAP, Kind.LIST, entry);
      }
      case StructType struct -> {
        DataType[] fields =
            Stream.of(struct.fields()).map(StructField::dataType).toArray(DataType[]::new);
        yield new Layout(type, Form.STRUCT, Kind.STRUCT, fields);
      }
      // As in Spark's vectors and cuDF's: the unscaled value in the narrowest integer.
      case DecimalType decimal when decimal.precision() <= 9 ->
          new Layout(type, Form.DECIMAL, Kind.INT);
      case DecimalType decimal when decimal.precision() <= 18 ->
          new Layout(type, Form.DECIMAL, Kind.LONG);
      case DecimalType _ -> new Layout(type, Form.DECIMAL, Kind.BYTES);
      case StringType _ -> new Layout(type, Form.STRING, Kind.BYTES);
      case BinaryType _ -> new Layout(type, Form.BINARY, Kind.BYTES);
      case BooleanType _ -> new Layout(type, Form.BOOLEAN, Kind.BYTE);
      case NullType _ -> new Layout(type, Form.NULL, Kind.BYTE);
      default -> ofNumber(type);
    };
  }

  private static Layout ofNumber(DataType type) {
    return switch (CodeGenerator.javaType(type)) {
      case "byte" -> new Layout(type, Form.NUMBER, Kind.BYTE);
      case "short" -> new Layout(type, Form.NUMBER, Kind.SHORT);
      case "int" -> new Layout(type, Form.NUMBER, Kind.INT);
      case "long" -> new Layout(type, Form.NUMBER, Kind.LONG);
      case "float" -> new Layout(type, Form.NUMBER, Kind.FLOAT);
      case "double" -> new Layout(type, Form.NUMBER, Kind.DOUBLE);
      default -> throw new UnsupportedOperationException("No column holds " + type.sql());
    };
  }

  public DataType type() {
    return type;
  }

  public Kind kind() {
    return kind;
  }

  /** Whether the values are strings that are not compared by their bytes. */
  public boolean isCollated() {
    return isCollated;
  }

  /** Compares two values in Catalyst's internal form as Spark's sort does. */
  public int compare(Object a, Object b) {
    if (order == null) {
      order = Types.order(type);
    }
    return Integer.signum(order.compare(a, b));
  }

  /** An array's elements, a map's entries or a struct's field. */
  public Layout child(int index) {
    return children[index];
  }

  public ColumnBuilder newBuilder(int expectedRows) {
    ColumnBuilder[] builders = new ColumnBuilder[children.length];
    Arrays.setAll(builders, i -> children[i].newBuilder(expectedRows));
    return new ColumnBuilder(kind, expectedRows, builders);
  }

  /** Appends a field of a row or an element of an array. */
  public void append(ColumnBuilder out, SpecializedGetters from, int i) {
    if (from.isNullAt(i)) {
      out.appendNull();
      return;
    }
    switch (form) {
      case NUMBER -> out.appendBits(FlatArrays.bits(kind, from, i));
      case BOOLEAN -> out.appendBits(from.getBoolean(i) ? 1 : 0);
      case STRING -> appendString(out, from.getUTF8String(i));
      default -> append(out, get(from, i));
    }
  }

  /** A field or element that is not NULL. Spark's own {@code get} works out the type each time. */
  Object get(SpecializedGetters from, int i) {
    return switch (form) {
      case STRING -> from.getUTF8String(i);
      case BINARY -> from.getBinary(i);
      case DECIMAL ->
          from.getDecimal(i, ((DecimalType) type).precision(), ((DecimalType) type).scale());
      case ARRAY -> from.getArray(i);
      case STRUCT -> from.getStruct(i, children.length);
      default -> from.get(i, type);
    };
  }

  /** A fixed-width value's bits, as {@link Kind#get} gives them. */
  public long bits(Object value) {
    if (form == Form.BOOLEAN) {
      return (Boolean) value ? 1 : 0;
    } else if (form == Form.DECIMAL) {
      Decimal decimal = (Decimal) value;
      return decimal.scale() == ((DecimalType) type).scale()
          ? decimal.toUnscaledLong()
          : unscaled(decimal).longValueExact();
    }
    return switch (kind) {
      case LONG -> (Long) value;
      case INT -> (Integer) value;
      case DOUBLE -> Double.doubleToRawLongBits((Double) value);
      case FLOAT -> Float.floatToRawIntBits((Float) value);
      case SHORT -> (Short) value;
      default -> (Byte) value;
    };
  }

  /** Appends a value in Catalyst's internal form. */
  public void append(ColumnBuilder out, @Nullable Object value) {
    if (value == null) {
      out.appendNull();
      return;
    }
    switch (form) {
      case NULL, NUMBER, BOOLEAN -> out.appendBits(bits(value));
      case STRING -> appendString(out, (UTF8String) value);
      case BINARY -> out.appendBytes((byte[]) value, 0, ((byte[]) value).length);
      case DECIMAL -> appendDecimal(out, (Decimal) value);
      case ARRAY -> appendArray(out, (ArrayData) value);
      case MAP -> {
        Layout entry = children[0];
        Column keys = entry.children[0].column(((MapData) value).keyArray());
        Column values = entry.children[1].column(((MapData) value).valueArray());
        appendRow(out, Column.struct(null, keys, values));
      }
      case STRUCT -> {
        for (int i = 0; i < children.length; i++) {
          children[i].append(out.child(i), (InternalRow) value, i);
        }
        out.endRow();
      }
    }
  }

  private void appendArray(ColumnBuilder out, ArrayData array) {
    int size = array.numElements();
    if (size >= MIN_BULK_COPY && children[0].isNumber()) {
      appendRow(out, children[0].column(array));
      return;
    }
    for (int i = 0; i < size; i++) {
      children[0].append(out.child(0), array, i);
    }
    out.endRow();
  }

  private static void appendRow(ColumnBuilder out, Column elements) {
    out.child(0).append(elements, 0, elements.size());
    out.endRow();
  }

  private static void appendString(ColumnBuilder out, UTF8String text) {
    int length = text.numBytes();
    int at = out.extendBytes(length);
    text.writeToMemory(out.data(), Platform.BYTE_ARRAY_OFFSET + (long) at);
  }

  private void appendDecimal(ColumnBuilder out, Decimal value) {
    if (kind == Kind.BYTES) {
      byte[] bytes = unscaled(value).toByteArray();
      out.appendBytes(bytes, 0, bytes.length);
    } else {
      out.appendBits(bits(value));
    }
  }

  BigInteger unscaled(Decimal value) {
    return value.toJavaBigDecimal().setScale(((DecimalType) type).scale()).unscaledValue();
  }

  /** A column of one row. */
  public Column single(@Nullable Object value) {
    if (form == Form.ARRAY && value != null) {
      Column elements = children[0].column((ArrayData) value);
      return Column.list(1, new int[] {0, elements.size()}, null, elements);
    }
    if (kind.isFixedWidth() && value != null) {
      return Column.fromBits(kind, 1, new long[] {bits(value)}, null);
    }
    ColumnBuilder builder = newBuilder(1);
    append(builder, value);
    return builder.build();
  }

  /** A column of an array's elements, which are of this type. */
  public Column column(ArrayData array) {
    int size = array.numElements();
    return form == Form.NUMBER
        ? Column.flat(kind, size, FlatArrays.numbers(kind, array), FlatArrays.nulls(array, size))
        : column(array, size);
  }

  /** Whether Spark holds the values as Java's primitive numbers. */
  public boolean isNumber() {
    return form == Form.NUMBER;
  }

  /**
   * A copy of a vector's first rows, or the column itself if the vector is a view of one.
   *
   * @throws BatchTooLargeException if the copy would be large, as a dictionary's values can make it
   */
  public Column column(ColumnVector vector, int rows) {
    if (vector instanceof ColumnAsVector view && view.column().size() == rows) {
      return view.column();
    }
    // Other vectors may refuse to read a NULL's value.
    Column whole =
        vector instanceof WritableColumnVector spark ? Vectors.inBulk(this, spark, rows) : null;
    if (whole != null) {
      return whole;
    }
    ColumnarArray values = new ColumnarArray(vector, 0, rows);
    ColumnBuilder builder = newBuilder(rows);
    for (int row = 0; row < rows; row++) {
      append(builder, values, row);
      Limits.requireSmallBatch(builder.bytes(), rows);
    }
    return builder.build();
  }

  private Column column(ArrayData values, int size) {
    ColumnBuilder builder = newBuilder(size);
    for (int i = 0; i < size; i++) {
      append(builder, values, i);
    }
    return builder.build();
  }

  /** One row's value in Catalyst's internal form. */
  public @Nullable Object value(Column column, int row) {
    if (column.isNull(row)) {
      return null;
    }
    return switch (form) {
      case NULL -> null;
      case BOOLEAN -> column.bits(row) != 0;
      case NUMBER -> boxed(column, row);
      case DECIMAL -> decimal(column, row);
      case STRING ->
          UTF8String.fromBytes((byte[]) column.data(), column.start(row), column.length(row));
      case BINARY -> Arrays.copyOfRange((byte[]) column.data(), column.start(row), column.end(row));
      case ARRAY -> children[0].array(column.elements(), column.start(row), column.end(row));
      case MAP ->
          new ArrayBasedMapData(
              children[0].children[0].array(
                  column.elements().child(0), column.start(row), column.end(row)),
              children[0].children[1].array(
                  column.elements().child(1), column.start(row), column.end(row)));
      case STRUCT -> {
        Object[] fields = new Object[children.length];
        for (int i = 0; i < fields.length; i++) {
          fields[i] = children[i].value(column.child(i), row);
        }
        yield new GenericInternalRow(fields);
      }
    };
  }

  private Object boxed(Column column, int row) {
    return switch (kind) {
      case LONG -> (Object) column.bits(row);
      case INT -> (Object) (int) column.bits(row);
      case DOUBLE -> (Object) column.number(row);
      case FLOAT -> (Object) (float) column.number(row);
      case SHORT -> (Object) (short) column.bits(row);
      default -> (Object) (byte) column.bits(row);
    };
  }

  private Decimal decimal(Column column, int row) {
    DecimalType decimal = (DecimalType) type;
    if (kind != Kind.BYTES) {
      return Decimal.createUnsafe(column.bits(row), decimal.precision(), decimal.scale());
    }
    return Decimal.apply(
        WideDecimals.get(column, row, decimal.scale()), decimal.precision(), decimal.scale());
  }

  /** Rows [from, to) as an array. */
  public ArrayData array(Column column, int from, int to) {
    if (form == Form.NUMBER) {
      return FlatArrays.of(column, from, to);
    }
    Object[] values = new Object[to - from];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(column, from + i);
    }
    return new GenericArrayData(values);
  }
}
