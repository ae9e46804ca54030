package io.gpufn.catalyst.exec;

import io.gpufn.bridge.ColumnAsVector;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Notices;
import io.gpufn.bridge.TaskDevices;
import io.gpufn.catalyst.call.Precomputed;
import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.device.BatchTooLargeException;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Runs the calls of a {@link BatchCallsExec} over one partition. */
final class BatchEvaluator {
  /** A larger result is not brought to the heap in one piece; the batch is split. */
  private static final long MAX_RESULT_BYTES = Limits.MAX_VALUE_BYTES;

  private final List<BatchCall> calls;
  private final int required;
  private final boolean gpuRequired;
  private final CallMetrics metrics;
  private final scala.collection.Iterator<ColumnarBatch> input;

  /** The rest of a batch that was split, in order. */
  private final Deque<ColumnarBatch> pending = new ArrayDeque<>();

  private OptionalInt gpu = OptionalInt.empty();

  BatchEvaluator(
      List<BatchCall> calls,
      int required,
      Placement.Mode mode,
      boolean local,
      CallMetrics metrics,
      scala.collection.Iterator<ColumnarBatch> input) {
    this.calls = calls;
    this.required = required;
    this.gpuRequired = mode == Placement.Mode.GPU;
    this.metrics = metrics;
    this.input = input;
    if (mode != Placement.Mode.JVM_BATCHES) {
      gpu = TaskDevices.assigned();
      // On a cluster an unassigned GPU may be another job's; only `gpu` takes it.
      if (gpu.isEmpty() && (local || gpuRequired)) {
        gpu = OptionalInt.of(0);
      }
    }
  }

  /** The next output batch, or null at the end. */
  @Nullable ColumnarBatch next() {
    while (!pending.isEmpty() || input.hasNext()) {
      ColumnarBatch batch = pending.isEmpty() ? input.next() : pending.pop();
      try {
        return evaluate(batch);
      } catch (BatchTooLargeException e) {
        metrics.get(CallMetrics.SPLITS).add(1);
        pending.push(Batches.slice(batch, batch.numRows() / 2, batch.numRows()));
        pending.push(Batches.slice(batch, 0, batch.numRows() / 2));
      }
    }
    return null;
  }

  private ColumnarBatch evaluate(ColumnarBatch batch) {
    int rows = batch.numRows();
    List<ColumnVector> vectors = new ArrayList<>();
    for (int i = 0; i < batch.numCols(); i++) {
      vectors.add(batch.column(i));
    }
    int onGpu = 0;
    Column answers = null;
    for (int index = 0; index < calls.size(); index++) {
      BatchCall call = calls.get(index);
      Column result = null;
      Column[] arguments = attempt(() -> call.arguments(batch));
      if (arguments != null && gpu.isPresent() && (gpuRequired || call.paysForCopies(rows))) {
        result = onGpu(call, arguments, rows);
        onGpu += result == null ? 0 : 1;
      }
      if (result == null
          && arguments != null
          && call.call().operation().batching() != Operation.Batching.NEVER) {
        result = attempt(() -> call.kernel().run(arguments));
      }
      answers = index == required ? result : answers;
      ConstantColumnVector computed = new ConstantColumnVector(rows, DataTypes.BooleanType);
      computed.setBoolean(result != null);
      Layout layout = Layout.of(call.call().resultType());
      vectors.add(computed);
      vectors.add(new ColumnAsVector(layout, result == null ? allNull(layout, rows) : result));
    }
    metrics.get(CallMetrics.JVM_ROWS).add((long) rows * (calls.size() - onGpu));
    if (onGpu > 0) {
      metrics.get(CallMetrics.GPU_ROWS).add((long) rows * onGpu);
    }
    ColumnarBatch output = new ColumnarBatch(vectors.toArray(ColumnVector[]::new), rows);
    return answers == null ? output : RequiredCall.narrow(output, answers);
  }

  /** The value, or null on an error, which {@link Precomputed} raises if its row gets that far. */
  private static <T> @Nullable T attempt(Supplier<T> work) {
    try {
      return work.get();
    } catch (Exception e) {
      return null;
    }
  }

  private static Column allNull(Layout layout, int rows) {
    ColumnBuilder nulls = layout.newBuilder(0);
    nulls.padWithNulls(rows);
    return nulls.build();
  }

  /** The result, or null if the JVM has to compute it. */
  private @Nullable Column onGpu(BatchCall call, Column[] arguments, int rows) {
    long start = System.nanoTime();
    try {
      return TaskDevices.withLease(
          gpu.getAsInt(),
          lease -> lease.run(MAX_RESULT_BYTES, scope -> scope.roundTrip(call.kernel(), arguments)));
    } catch (BatchTooLargeException e) {
      if (rows > 1) {
        throw e;
      }
      return fallBack("a single row does not fit on the GPU");
    } catch (DeviceDeclinedException e) {
      return fallBack(String.valueOf(e.getMessage()));
    } catch (DeviceException e) {
      if (gpuRequired) {
        throw Errors.noGpu(String.valueOf(e.getMessage()));
      }
      gpu = OptionalInt.empty();
      return fallBack(String.valueOf(e.getMessage()));
    } finally {
      metrics.get(CallMetrics.GPU_TIME).add(System.nanoTime() - start);
    }
  }

  private @Nullable Column fallBack(String reason) {
    metrics.get(CallMetrics.FALLBACKS).add(1);
    Notices.movedToJvm(reason);
    return null;
  }
}
