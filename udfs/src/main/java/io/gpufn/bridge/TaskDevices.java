package io.gpufn.bridge;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.BatchTooLargeException;
import io.gpufn.kernels.device.Device;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.DeviceException;
import io.gpufn.kernels.device.Devices;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskCompletionListener;

/** Ties the use of a GPU to the life of a Spark task, however that ends. */
public final class TaskDevices {
  private static final Map<Long, Device.Lease> LEASES = new ConcurrentHashMap<>();

  private TaskDevices() {}

  /** Runs {@code work} with this task's lease, or with one of its own outside a task. */
  public static <T> T withLease(int ordinal, Function<Device.Lease, T> work) {
    Device device = Devices.get(ordinal);
    TaskContext task = TaskContext.get();
    if (task == null || task.isCompleted()) {
      try (Device.Lease lease = device.lease()) {
        return work.apply(lease);
      }
    }
    Device.Lease lease = LEASES.get(task.taskAttemptId());
    if (lease == null) {
      lease = device.lease(task::killTaskIfInterrupted);
      LEASES.put(task.taskAttemptId(), lease);
      task.addTaskCompletionListener(
          (TaskCompletionListener)
              done -> Objects.requireNonNull(LEASES.remove(done.taskAttemptId())).close());
    }
    return work.apply(lease);
  }

  /**
   * Runs a kernel on the GPU that {@code spark.gpufn.backend=gpu} demands. Empty if the device
   * leaves these rows to the JVM.
   */
  public static Optional<Column> runRequired(Kernel kernel, Column... arguments) {
    try {
      return Optional.of(
          withLease(
              assigned().orElse(0),
              lease ->
                  lease.run(Limits.MAX_VALUE_BYTES, scope -> scope.roundTrip(kernel, arguments))));
    } catch (BatchTooLargeException | DeviceDeclinedException e) {
      Notices.movedToJvm(e.getMessage());
      return Optional.empty();
    } catch (DeviceException e) {
      throw Errors.noGpu(String.valueOf(e.getMessage()));
    }
  }

  /** The GPU that Spark's scheduler gave this task, if it gave it one. */
  public static OptionalInt assigned() {
    ResourceInformation gpus = TaskContext.get().resourcesJMap().get("gpu");
    return gpus == null || gpus.addresses().length == 0
        ? OptionalInt.empty()
        : OptionalInt.of(Integer.parseInt(gpus.addresses()[0]));
  }
}
