package io.gpufn.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.Cuda;
import com.nvidia.spark.RapidsUDF;
import com.nvidia.spark.rapids.jni.GpuSplitAndRetryOOM;
import io.gpufn.bridge.Call;
import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.bridge.TaskDevices;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.BatchTooLargeException;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceException;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.rows.RowUdf;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The GPU body of every UDF. It and its subclasses load only where the RAPIDS Accelerator's jar is,
 * so other classes reach them through factories that return some other type.
 */
abstract class CudfUdf implements RapidsUDF, Serializable {
  private static final long serialVersionUID = 1;

  final RowUdf rows;

  CudfUdf(RowUdf rows) {
    this.rows = rows;
  }

  /**
   * Runs the call on cuDF's stream. An argument beyond the call's own is the table's id, repeated.
   * RMM's out-of-memory errors pass through to the plugin's retry, with all scratch freed.
   */
  @Override
  public final ColumnVector evaluateColumnar(int numRows, ColumnVector... arguments) {
    CudfBatch batch = new CudfBatch();
    AtomicReference<ColumnVector> result = new AtomicReference<>();
    try {
      return TaskDevices.withLease(
          Cuda.getDevice(),
          lease ->
              lease.runAsGuest(
                  batch,
                  scope -> {
                    Layout layout = Layout.of(rows.runner().call().resultType());
                    DeviceColumn column =
                        numRows == 0
                            ? DeviceColumns.upload(scope, layout.newBuilder(0).build())
                            : launch(scope, arguments);
                    result.set(batch.toVector(scope, column, layout));
                    return result.get();
                  }));
    } catch (BatchTooLargeException e) {
      throw new GpuSplitAndRetryOOM(String.valueOf(e.getMessage()));
    } catch (DeviceException e) {
      Optional.ofNullable(result.get()).ifPresent(ColumnVector::close);
      // The plugin replaces an executor only when cuDF itself finds the context broken.
      Cuda.DEFAULT_STREAM.sync();
      throw e;
    }
  }

  private DeviceColumn launch(DeviceScope scope, ColumnVector[] vectors) {
    Call call = rows.runner().call();
    DeviceColumn[] arguments = new DeviceColumn[call.argumentTypes().size()];
    Arrays.setAll(
        arguments, i -> CudfBatch.view(vectors[i], Layout.of(call.argumentTypes().get(i))));
    long tableId = SharedTable.NO_ID;
    if (vectors.length > arguments.length) {
      long ids = vectors[arguments.length].getData().getAddress();
      tableId = ((long[]) scope.read(Kind.LONG, ids, 1))[0];
    }
    Kernel kernel = rows.runner().kernel(tableId);
    try {
      return kernel.launch(scope, arguments);
    } catch (DeviceDeclinedException declined) {
      try {
        return kernel.launchViaHost(scope, arguments);
      } catch (InvalidInputException | ArithmeticException e) {
        throw Errors.inCall(call, e);
      }
    }
  }
}
