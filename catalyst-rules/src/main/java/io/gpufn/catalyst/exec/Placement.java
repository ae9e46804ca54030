package io.gpufn.catalyst.exec;

import io.gpufn.bridge.Notices;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.device.Devices;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;

/** Where a call runs and, when that is not a GPU, why. */
public record Placement(Mode mode, String reason) implements Serializable {

  /** The ways to run a call outside the RAPIDS Accelerator. */
  public enum Mode {
    /** On the JVM, inside the generated code of the operator that holds the call. */
    JVM_ROWS,
    JVM_BATCHES,
    /** On the task's GPU for the batches on which that pays. */
    GPU_IF_FASTER,
    GPU
  }

  /**
   * Decides for one call.
   *
   * @param source the operator that feeds the call, past any conversion to rows
   * @param obstacle why the call cannot be evaluated apart from its operator, if it cannot
   */
  static Placement of(
      SparkSession session, KernelCall call, SparkPlan source, Optional<String> obstacle) {
    Operation operation = call.call().operation();
    Settings.Backend backend = Settings.BACKEND.get();
    if (backend != Settings.Backend.CPU && RapidsSwap.isPluginActive(session)) {
      return new Placement(
          Mode.JVM_ROWS, RapidsSwap.obstacle(call).orElse("it was planned without the plugin"));
    }
    Optional<String> notOnGpu =
        backend == Settings.Backend.CPU
            ? Optional.of("spark.gpufn.backend is cpu")
            : Optional.empty();
    if (backend == Settings.Backend.AUTO) {
      notOnGpu = missingGpu(session);
      notOnGpu.ifPresent(reason -> Notices.once("gpufn runs on the JVM: " + reason));
      if (notOnGpu.isEmpty() && !operation.mayPayForCopies()) {
        notOnGpu = Optional.of("copying to the GPU would cost more than it saves");
      }
    }
    notOnGpu =
        notOnGpu.or(() -> Optional.ofNullable(call.call().jvmOnlyReason())).or(() -> obstacle);
    // The plugin's columnar operators hold device memory, which we must not read.
    boolean columnar = source.supportsColumnar() && !RapidsSwap.isPluginActive(session);
    if (notOnGpu.isEmpty() && backend == Settings.Backend.GPU) {
      return new Placement(Mode.GPU, "");
    } else if (notOnGpu.isEmpty()
        && (columnar || operation.batching() != Operation.Batching.IF_COLUMNAR)) {
      return new Placement(Mode.GPU_IF_FASTER, "");
    }
    // Spark reads a batch's arrays an element at a time, but copies a row's in one piece.
    boolean batches =
        obstacle.isEmpty()
            && !call.dataType().existsRecursively(ArrayType.class::isInstance)
            && switch (operation.batching()) {
              case NEVER -> false;
              case IF_COLUMNAR -> columnar;
              case ALWAYS -> columnar || source instanceof RangeExec;
            };
    return new Placement(
        batches ? Mode.JVM_BATCHES : Mode.JVM_ROWS,
        notOnGpu.orElse("gathering rows for the GPU would cost more than it saves"));
  }

  /** Why no task will have a GPU, as far as the driver can tell. */
  public static Optional<String> missingGpu(SparkSession session) {
    SparkContext context = session.sparkContext();
    if (context.isLocal()) {
      return Devices.unavailableReason();
    }
    return context.conf().contains("spark.task.resource.gpu.amount")
        ? Optional.empty()
        : Optional.of("Spark assigns no GPU to tasks (spark.task.resource.gpu.amount)");
  }

  boolean mayUseGpu() {
    return mode == Mode.GPU || mode == Mode.GPU_IF_FASTER;
  }

  @Override
  public String toString() {
    return switch (mode) {
      case GPU -> "backend=cuda";
      case GPU_IF_FASTER -> "backend=cuda where faster, else jvm";
      default -> "backend=jvm (" + reason + ")";
    };
  }
}
