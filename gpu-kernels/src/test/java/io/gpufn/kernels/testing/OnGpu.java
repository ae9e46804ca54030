package io.gpufn.kernels.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.device.Devices;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Marks tests that need a GPU. Each must launch a kernel and leave no memory behind. */
@Retention(RetentionPolicy.RUNTIME)
@Tag("gpu")
@ExtendWith(OnGpu.Checks.class)
public @interface OnGpu {
  /** Skips visibly with no device, unless -Dgpufn.test.requireGpu=true makes that a failure. */
  final class Checks implements ExecutionCondition, BeforeEachCallback, AfterEachCallback {
    private long launchesBefore;

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return Boolean.getBoolean("gpufn.test.requireGpu") || Devices.unavailableReason().isEmpty()
          ? ConditionEvaluationResult.enabled("a GPU is present or required")
          : ConditionEvaluationResult.disabled(Devices.unavailableReason().get());
    }

    @Override
    public void beforeEach(ExtensionContext context) {
      assertThat(Devices.unavailableReason()).isEmpty();
      launchesBefore = Devices.launchCount();
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
      // The siblings of a failed task end a moment after the query does.
      for (int wait = 0; wait < 100; wait++) {
        Devices.evictAll();
        if (Devices.heldBytes() == 0) {
          break;
        }
        Thread.sleep(50);
      }
      assertThat(Devices.heldBytes()).as("device and pinned bytes left").isZero();
      assertThat(Devices.launchCount()).as("kernel launches").isGreaterThan(launchesBefore);
    }
  }
}
