package io.gpufn.catalyst.exec;

import io.gpufn.bridge.Errors;
import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.device.Devices;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** Computes calls a batch at a time, on the JVM or through CUDA. */
public final class BatchCallsExec extends CallsExec {
  private static final long serialVersionUID = 1;

  /** Large enough to fill a GPU and to hide the cost of launches, small beside a task's memory. */
  private static final int GPU_ROWS = 1 << 20;

  private static final long GPU_BYTES = 32 << 20;

  /** See {@link RequiredCall}. */
  private final int required;

  public BatchCallsExec(
      Seq<Expression> calls,
      Seq<Attribute> generated,
      Placement placement,
      int required,
      SparkPlan child) {
    super(calls, generated, placement, child);
    this.required = required;
  }

  @Override
  public List<Object> fields() {
    return List.of(calls, generated, placement, required, child);
  }

  /** Whether the operator may copy its input rather than pass its child's batches on. */
  static boolean gathers(Placement placement, SparkPlan source) {
    return placement.mayUseGpu() || !source.supportsColumnar();
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new BatchCallsExec(calls, generated, placement, required, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnBatches";
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " produces batches only");
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    if (needsJoin()) {
      RDD<InternalRow> rows = ShuffledLookup.rows(this, child.toRowBased().execute());
      SparkPlan scan =
          session().internalCreateDataFrame(rows, schema(), false).queryExecution().sparkPlan();
      return new RowToColumnarExec(scan).executeColumnar();
    }
    boolean local = sparkContext().isLocal();
    if (placement.mode() == Placement.Mode.GPU
        && local
        && Devices.unavailableReason().isPresent()) {
      throw Errors.noGpu(Devices.unavailableReason().get());
    }
    List<BatchCall> bound =
        kernelCalls().stream().map(call -> new BatchCall(call, child.output())).toList();
    // Where no batch could pay, nothing is gathered and this is the JVM path at no extra cost.
    Placement.Mode mode =
        placement.mode() == Placement.Mode.GPU_IF_FASTER
                && bound.stream().noneMatch(call -> call.paysForCopies(GPU_ROWS))
            ? Placement.Mode.JVM_BATCHES
            : placement.mode();
    boolean jvm = mode == Placement.Mode.JVM_BATCHES;
    RDD<ColumnarBatch> input =
        jvm && child.supportsColumnar()
            ? child.executeColumnar()
            : (jvm ? new Batches(child.output()) : new Batches(child.output(), GPU_ROWS, GPU_BYTES))
                .of(child);
    CallMetrics counts = counts();
    int filtering = required;
    return Rdds.mapPartitions(
        input,
        ColumnarBatch.class,
        (index, batches) ->
            Rdds.iterator(
                new BatchEvaluator(bound, filtering, mode, local, counts, batches)::next));
  }
}
