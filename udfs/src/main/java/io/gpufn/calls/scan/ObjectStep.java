package io.gpufn.calls.scan;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.WideDecimals;
import io.gpufn.kernels.Limits;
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
 * fill of any type. A value's 64 bits are a handle: twice its position in a pool, or, for a sum
 * that is small enough, twice its unscaled value plus one.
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
    if (op == ScanOp.SUM && value instanceof Decimal decimal && decimal.scale() == scale()) {
      BigDecimal exact = decimal.toJavaBigDecimal();
      if (exact.scale() == scale() && exact.precision() <= Decimal.MAX_LONG_DIGITS()) {
        return inline(exact.unscaledValue().longValue());
      }
    }
    pool.add(value);
    return 2L * (pool.size() - 1);
  }

  private static long inline(long unscaled) {
    return unscaled << 1 | 1;
  }

  private static boolean isInline(long handle) {
    return (handle & 1) != 0;
  }

  private int scale() {
    return ((DecimalType) type).scale();
  }

  /** The value of a handle, which for a sum may exceed the result type. */
  public Object object(long handle) {
    return isInline(handle)
        ? Decimal.apply(BigDecimal.valueOf(handle >> 1, scale()))
        : pool.get((int) (handle >> 1));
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
    boolean small =
        op == ScanOp.SUM
            && of.kind().isFixedWidth()
            && of.type() instanceof DecimalType decimal
            && decimal.scale() == scale();
    for (int row = 0; row < handles.length; row++) {
      Object value = small ? null : of.value(values, row);
      handles[row] = small ? inline(values.bits(row)) : value == null ? 0 : handle(value);
    }
    return Column.flat(Kind.LONG, handles.length, handles, values.nulls());
  }

  /** The results that these handles stand for, unless together they are too large for a batch. */
  public Column values(Column handles) {
    ColumnBuilder values = layout.newBuilder(handles.size());
    for (int row = 0; row < handles.size(); row++) {
      if (handles.isNull(row)) {
        values.appendNull();
      } else if (isInline(handles.bits(row))) {
        // It has at most 19 digits, and the type at least as many.
        WideDecimals.append(values, handles.bits(row) >> 1);
      } else {
        layout.append(values, result(handles.bits(row)));
        Limits.requireSmallBatch(values.bytes(), handles.size());
      }
    }
    return values.build();
  }

  @Override
  public long next(long y, long x) {
    return switch (op) {
      case MIN -> isBelow(x, y) ? x : y;
      case MAX -> isBelow(y, x) ? x : y;
      case FILL -> x;
      default -> add(y, x);
    };
  }

  private long add(long y, long x) {
    long sum = (y >> 1) + (x >> 1);
    // Spark's own + rounds to 38 digits.
    return isInline(y & x) && inline(sum) >> 1 == sum
        ? inline(sum)
        : handle(Decimal.apply(exact(y).add(exact(x))));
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
