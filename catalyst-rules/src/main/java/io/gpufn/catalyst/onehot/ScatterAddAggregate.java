package io.gpufn.catalyst.onehot;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.TaskDevices;
import io.gpufn.catalyst.tree.JavaAggregate;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.onehot.ScatterAdd;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** {@code one_hot_scatter_add}. For a GPU, rows wait in columns until they make a batch. */
public final class ScatterAddAggregate extends JavaAggregate<ScatterAddAggregate.Buffer> {
  static final String NAME = "one_hot_scatter_add";

  private static final long serialVersionUID = 1;
  private static final long GPU_BATCH_BYTES = 4 << 20;

  private final int depth;
  private final boolean onGpu;
  private transient @Nullable Layout rowLayout;

  /** The children are the index and the vector. */
  public ScatterAddAggregate(
      int depth, boolean onGpu, Seq<Expression> children, int mutableOffset, int inputOffset) {
    super(children, mutableOffset, inputOffset);
    this.depth = depth;
    this.onGpu = onGpu;
  }

  /** The sums so far, which have no width until the first vector, and the rows that wait. */
  public static final class Buffer {
    private @Nullable ScatterAdd shape;
    private double[] sums = {};
    private @Nullable ColumnBuilder waiting;
  }

  private Layout row() {
    if (rowLayout == null) {
      rowLayout =
          Layout.of(
              new StructType()
                  .add("index", children.head().dataType())
                  .add("vector", children.last().dataType()));
    }
    return rowLayout;
  }

  @Override
  public DataType dataType() {
    return DataTypes.createArrayType(DataTypes.createArrayType(DataTypes.DoubleType, false), false);
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public String prettyName() {
    return NAME;
  }

  @Override
  public Buffer createAggregationBuffer() {
    return new Buffer();
  }

  @Override
  public Buffer update(Buffer buffer, InternalRow input) {
    Object index = children.head().eval(input);
    Object vector = children.last().eval(input);
    if (index == null || vector == null) {
      return buffer;
    } else if (onGpu) {
      queue(buffer, index, vector);
      return buffer;
    }
    Column values = row().child(1).child(0).column((ArrayData) vector);
    try {
      ScatterAdd shape = shapeOf(buffer, values.size());
      shape.addTo(buffer.sums, ((Number) index).longValue(), values, 0, values.size());
    } catch (InvalidInputException e) {
      throw Errors.invalidValue(NAME, String.valueOf(e.getMessage()));
    }
    return buffer;
  }

  private void queue(Buffer buffer, Object index, Object vector) {
    if (buffer.waiting == null) {
      buffer.waiting = row().newBuilder(0);
    }
    row().child(0).append(buffer.waiting.child(0), index);
    row().child(1).append(buffer.waiting.child(1), vector);
    buffer.waiting.endRow();
    // A GPU sends all sums back for each batch, so a batch should be at least as large.
    if (buffer.waiting.bytes() >= Math.max(GPU_BATCH_BYTES, 8L * buffer.sums.length)) {
      addWaiting(buffer);
    }
  }

  private void addWaiting(Buffer buffer) {
    if (buffer.waiting == null) {
      return;
    }
    Column rows = buffer.waiting.build();
    buffer.waiting = null;
    try {
      ScatterAdd shape = shapeOf(buffer, rows.child(1).length(0));
      TaskDevices.runRequired(shape, rows.child(0), rows.child(1))
          .ifPresentOrElse(
              sums -> add(buffer, (double[]) sums.data()),
              () -> shape.addTo(buffer.sums, rows.child(0), rows.child(1)));
    } catch (InvalidInputException e) {
      throw Errors.invalidValue(NAME, String.valueOf(e.getMessage()));
    }
  }

  private ScatterAdd shapeOf(Buffer buffer, int firstWidth) {
    if (buffer.shape == null) {
      buffer.shape = new ScatterAdd(depth, firstWidth);
      buffer.sums = new double[depth * firstWidth];
    }
    return buffer.shape;
  }

  private static void add(Buffer buffer, double[] more) {
    for (int i = 0; i < buffer.sums.length; i++) {
      buffer.sums[i] += more[i];
    }
  }

  @Override
  public Buffer merge(Buffer buffer, Buffer other) {
    addWaiting(other);
    if (other.shape != null) {
      int width = shapeOf(buffer, other.shape.width()).width();
      if (width != other.shape.width()) {
        throw Errors.invalidValue(
            NAME,
            "`vector` must have the same length in every row, "
                + width
                + ", but got "
                + other.shape.width());
      }
      add(buffer, other.sums);
    }
    return buffer;
  }

  @Override
  public @Nullable Object eval(Buffer buffer) {
    addWaiting(buffer);
    if (buffer.shape == null) {
      return null;
    }
    int width = buffer.shape.width();
    return new GenericArrayData(
        IntStream.range(0, depth)
            .mapToObj(index ->
                UnsafeArrayData.fromPrimitiveArray(
                    Arrays.copyOfRange(buffer.sums, index * width, (index + 1) * width)))
            .toArray());
  }

  @Override
  protected Buffer restore(@Nullable ArrayData result) {
    Buffer buffer = new Buffer();
    if (result != null) {
      int width = shapeOf(buffer, result.getArray(0).numElements()).width();
      for (int index = 0; index < depth; index++) {
        System.arraycopy(
            result.getArray(index).toDoubleArray(), 0, buffer.sums, index * width, width);
      }
    }
    return buffer;
  }

  @Override
  protected List<Object> constants() {
    return List.of(depth, onGpu);
  }

  @Override
  protected ScatterAddAggregate copy(
      Seq<Expression> newChildren, int mutableOffset, int inputOffset) {
    return new ScatterAddAggregate(depth, onGpu, newChildren, mutableOffset, inputOffset);
  }
}
