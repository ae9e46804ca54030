package io.gpufn.cudf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DeviceMemoryBuffer;
import com.nvidia.spark.RapidsUDF;
import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.SharedTable;
import io.gpufn.bridge.TaskDevices;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.calls.topk.TopKCalls;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Devices;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.kernels.topk.TopK;
import io.gpufn.rows.CallRunner;
import io.gpufn.rows.RowUdf;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/** The cuDF body against stand-ins for cuDF's classes, with every allocation failing in turn. */
@OnGpu
class CudfUdfTest {
  private static final ArrayType FLOATS = DataTypes.createArrayType(DataTypes.FloatType);
  private static final Column SCORES =
      Columns.of(
          Kind.FLOAT, 1, Arrays.asList(Arrays.asList(1, null, 3), null, List.of(), List.of(2)));

  private static <T> T asGuest(CudfBatch batch, Function<DeviceScope, T> work) {
    return TaskDevices.withLease(0, lease -> lease.runAsGuest(batch, work));
  }

  private static Column evaluate(Call call, int failAt, Column argument) {
    CudfBatch batch = new CudfBatch();
    RapidsUDF udf = (RapidsUDF) RapidsUdfs.scalaFunction(new RowUdf(new CallRunner(call, null)));
    Layout layout = Layout.of(call.argumentTypes().get(0));
    try (ColumnVector input =
        asGuest(
            batch, scope -> batch.toVector(scope, DeviceColumns.upload(scope, argument), layout))) {
      DeviceMemoryBuffer.allocationsUntilFailure = failAt;
      try (ColumnVector output = udf.evaluateColumnar(argument.size(), input)) {
        return asGuest(
            batch,
            scope ->
                DeviceColumns.download(
                    scope, CudfBatch.view(output, Layout.of(call.resultType()))));
      }
    } finally {
      DeviceMemoryBuffer.allocationsUntilFailure = -1;
    }
  }

  private static void assertNothingLeft() {
    Devices.evictAll();
    assertThat(DeviceMemoryBuffer.live).isZero();
    assertThat(ColumnView.OPEN).isEmpty();
  }

  private static void assertRetriesAndLeaksNothing(Call call, Column argument) {
    Kernel kernel = new CallRunner(call, null).kernel(SharedTable.NO_ID);
    int failAt = 0;
    for (Column result = null; result == null; failAt++) {
      try {
        result = evaluate(call, failAt, argument);
        assertThat(result.toList()).isEqualTo(kernel.run(argument).toList());
      } catch (DeviceMemoryBuffer.RetryOom expected) {
        result = null;
      }
      assertNothingLeft();
    }
    assertThat(failAt).isGreaterThan(2);
    assertThat(evaluate(call, -1, argument.slice(0, 0)).size()).isZero();
    assertNothingLeft();
  }

  @Test
  void listsOfStructs() {
    assertRetriesAndLeaksNothing(TopKCalls.topK(new TopK(2, 1, true, true), FLOATS), SCORES);
  }

  @Test
  void listsOfLists() {
    Call call =
        OneHotCalls.dense(
            DataTypes.createArrayType(DataTypes.IntegerType), new Classes(3, Unknown.ZEROS));
    assertRetriesAndLeaksNothing(
        call, Columns.of(Kind.INT, 1, Arrays.asList(Arrays.asList(1, null, 3), null)));
  }

  @Test
  void stringsAndBinaryValuesThroughATable() {
    Column keys = Columns.of(Kind.BYTES, "a", "bc");
    SharedTable table =
        SharedTable.ofConstant(KeySet.of(keys, Columns.of(Kind.BYTES, "xyz", "")), keys);
    Column probes = Columns.of(Kind.BYTES, "bc", null, "q", "a");
    assertRetriesAndLeaksNothing(
        LookupCalls.get(DataTypes.StringType, DataTypes.BinaryType).withTable(table), probes);
    assertRetriesAndLeaksNothing(
        LookupCalls.get(DataTypes.BinaryType, DataTypes.StringType).withTable(table), probes);
  }

  @Test
  void aBadValueGetsTheJvmsError() {
    Call call = OneHotCalls.dense(DataTypes.IntegerType, new Classes(3, Unknown.ERROR));
    assertThatThrownBy(() -> evaluate(call, -1, Columns.of(Kind.INT, 1, 7)))
        .hasMessageContainingAll("`one_hot`", "but got 7");
    assertNothingLeft();
  }

  @Test
  void aResultPastCudfsLimitAsksThePluginToSplitTheBatch() {
    Call call = OneHotCalls.dense(DataTypes.IntegerType, new Classes(30_000_000, Unknown.ERROR));
    assertThatThrownBy(() -> evaluate(call, -1, Column.flat(Kind.INT, 100, new int[100], null)))
        .isInstanceOf(com.nvidia.spark.rapids.jni.GpuSplitAndRetryOOM.class);
    assertNothingLeft();
  }
}
