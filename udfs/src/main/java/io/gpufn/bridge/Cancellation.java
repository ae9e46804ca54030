package io.gpufn.bridge;

import org.apache.spark.TaskContext;

/** Spark interrupts no thread when it cancels a task, so whatever runs long has to ask. */
public final class Cancellation {
  private Cancellation() {}

  /** Throws if this thread runs a task that has been cancelled. */
  public static void check() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
  }
}
