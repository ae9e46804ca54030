package io.gpufn.kernels;

import io.gpufn.kernels.device.Devices;
import java.io.Serializable;
import java.util.UUID;

/** Read-only data that is built once, shared by all tasks and uploaded once per GPU. */
public abstract class Table implements Serializable, AutoCloseable {
  private static final long serialVersionUID = 1;

  private final UUID id = UUID.randomUUID();

  /** Identifies the table across serialization. */
  public final UUID id() {
    return id;
  }

  /** The size in memory. */
  public abstract long bytes();

  /** Frees the copies on this process's GPUs. The table stays usable, at the cost of an upload. */
  @Override
  public void close() {
    Devices.evict(id);
  }
}
