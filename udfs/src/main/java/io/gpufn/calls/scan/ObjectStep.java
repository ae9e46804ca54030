package io.gpufn.calls.scan;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.Step;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of scans whose running value is an object: sums of wide decimals, and min, max and
 * fill of any type. A value's 64 bits are its position in a pool.
 */
public final class ObjectStep implements Step {
  private final ScanOp op;
  private final DataType type;
  private final boolean refuseOverflow;
  private final Layout layout;
  private final List<Object> pool = new ArrayList<>();

  public ObjectStep(ScanOp op, DataType type, boolean refuseOverflow) {
    this.op = op;
    this.type = type;
    this.refuseOverflow = refuseOverflow;
    this.layout = Layout.of(type);
  }

  /** The handle of a value in Catalyst's internal form. */
  public long handle(Object value) {
    pool.add(value);
    return pool.size() - 1L;
  }

  /** The value of a handle, which for a sum may exceed the result type. */
  public Object object(long handle) {
    return pool.get((int) handle);
  }

  /** The value of a handle as a result: like SUM, NULL for a decimal overflow outside ANSI mode. */
  public @Nullable Object result(long handle) {
    if (op != ScanOp.SUM) {
      return object(handle);
    }
    DecimalType decimal = (DecimalType) type;
    Decimal sum = ((Decimal) object(handle)).clone();
    if (sum.changePrecision(decimal.precision(), decimal.scale())) {
      return sum;
    }
    if (refuseOverflow) {
      throw new ArithmeticException();
    }
    return null;
  }

  /** A column of handles to these values. */
  public Column handles(Layout of, Column values) {
    long[] handles = new long[values.size()];
    for (int row = 0; row < handles.length; row++) {
      Object value = of.value(values, row);
      handles[row] = value == null ? 0 : handle(value);
    }
    return Column.flat(Kind.LONG, handles.length, handles, values.nulls());
  }

  /** The results that these handles stand for. */
  public Column values(Column handles) {
    ColumnBuilder values = layout.newBuilder(handles.size());
    for (int row = 0; row < handles.size(); row++) {
      layout.append(values, handles.isNull(row) ? null : result(handles.bits(row)));
    }
    return values.build();
  }

  @Override
  public long next(long y, long x) {
    return switch (op) {
      case MIN -> isBelow(x, y) ? x : y;
      case MAX -> isBelow(y, x) ? x : y;
      case FILL -> x;
      // Spark's own + rounds to 38 digits.
      default -> handle(Decimal.apply(exact(y).add(exact(x))));
    };
  }

  private BigDecimal exact(long handle) {
    return ((Decimal) object(handle)).toJavaBigDecimal();
  }

  @Override
  public boolean isBelow(long a, long b) {
    return layout.compare(object(a), object(b)) < 0;
  }

  @Override
  public Object show(long value) {
    return object(value);
  }
}
