package io.gpufn.kernels;

import java.io.Serializable;
import java.util.function.Supplier;

/**
 * A function with its constant arguments fixed, as a query plan holds it. Implementations are
 * records, so that equal calls compare equal.
 */
public interface Operation extends Serializable {
  /** The kernel to run. An operation that probes a table asks {@code table} for it. */
  Kernel kernel(Supplier<Table> table);

  /** When the JVM kernel is faster on a batch than on the same rows one by one. */
  default Batching batching() {
    return Batching.NEVER;
  }

  /** When batches gain on the JVM. */
  enum Batching {
    NEVER,
    /** By less than it costs to gather rows. */
    IF_COLUMNAR,
    ALWAYS
  }

  /** Whether {@link Kernel#paysForCopies} can ever be true. */
  default boolean mayPayForCopies() {
    return false;
  }
}
