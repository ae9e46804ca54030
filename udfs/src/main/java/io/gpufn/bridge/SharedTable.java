package io.gpufn.bridge;

import io.gpufn.kernels.Table;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Objects;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BroadcastBlockId;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/**
 * A reference to a {@link Table} that tasks can follow.
 *
 * <p>A table that a subquery builds is known only while the query runs. The subquery returns the
 * broadcast's {@link #id}, a plain BIGINT that survives any plan rewrite, the RAPIDS Accelerator's
 * included. A small block beside the broadcast's own leads from the id back to the broadcast, and
 * Spark removes it with them.
 */
public final class SharedTable implements Serializable {
  /** The table id of a call that has no table, or carries its own. */
  public static final long NO_ID = Long.MIN_VALUE;

  private static final long serialVersionUID = 1;

  /** A smaller table travels inside the task, which costs less than a broadcast. */
  private static final long MAX_INLINE_BYTES = 64 << 10;

  private static final ClassTag<byte[]> BYTES = ClassTag$.MODULE$.apply(byte[].class);

  /** Equal for tables of equal contents, so that Spark can tell equal calls. */
  private final String identity;

  private final @Nullable Table inline;
  private final @Nullable Broadcast<Parcel<Table>> broadcast;

  private SharedTable(
      String identity, @Nullable Table inline, @Nullable Broadcast<Parcel<Table>> broadcast) {
    this.identity = identity;
    this.inline = inline;
    this.broadcast = broadcast;
  }

  /** Shares a table that was built from {@code source} on the driver. */
  public static SharedTable ofConstant(Table table, Serializable source) {
    String identity = DigestUtils.sha256Hex(SerializationUtils.serialize(source));
    Option<SparkContext> context = SparkContext$.MODULE$.getActive();
    return table.bytes() <= MAX_INLINE_BYTES || context.isEmpty()
        ? new SharedTable(identity, table, null)
        : new SharedTable(identity, null, broadcast(context.get(), table).broadcast);
  }

  /** Broadcasts the table. It lives until it is closed or this object is garbage on the driver. */
  public static SharedTable broadcast(SparkContext context, Table table) {
    Broadcast<Parcel<Table>> broadcast =
        JavaSparkContext.fromSparkContext(context).broadcast(new Parcel<>(table, table.bytes()));
    SharedTable shared = new SharedTable(table.id().toString(), null, broadcast);
    store(broadcast.id(), SerializationUtils.serialize(shared), true);
    return shared;
  }

  /** What a subquery returns in place of an id when its table would exceed this many bytes. */
  public static long tooLargeId(long limit) {
    return -1 - limit;
  }

  public static boolean isTooLarge(long id) {
    return id < 0 && id != NO_ID;
  }

  public static void requireFits(String function, long id) {
    if (isTooLarge(id)) {
      throw Errors.tableTooLarge(function, -1 - id);
    }
  }

  /** The table with this {@link #id}, on the driver or an executor. */
  public static SharedTable find(String function, long id) {
    requireFits(function, id);
    byte[] reference = Blocks.first(referenceBlock(id), BYTES).orElseThrow(Errors::tableClosed);
    if (!SparkEnv.get().blockManager().getStatus(referenceBlock(id)).isDefined()) {
      store(id, reference, false);
    }
    return Utils.deserialize(reference, SharedTable.class.getClassLoader());
  }

  private static void store(long id, byte[] reference, boolean announce) {
    SparkEnv.get()
        .blockManager()
        .putSingle(referenceBlock(id), reference, StorageLevel.MEMORY_AND_DISK(), announce, BYTES);
  }

  private static BlockId referenceBlock(long id) {
    return new BroadcastBlockId(id, "gpufn");
  }

  /** The id of a table made by {@link #broadcast}. */
  public long id() {
    return Objects.requireNonNull(broadcast).id();
  }

  /** The broadcast of a table made by {@link #broadcast}. */
  public Broadcast<?> asBroadcast() {
    return Objects.requireNonNull(broadcast);
  }

  public Table get() {
    requireOpen();
    return broadcast == null ? Objects.requireNonNull(inline) : broadcast.value().contents();
  }

  private void requireOpen() {
    if (broadcast != null && !broadcast.isValid()) {
      throw Errors.tableClosed();
    }
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    requireOpen();
    out.defaultWriteObject();
  }

  /** The table, for one task. An inline one has no broadcast to take its copy off the GPU. */
  public Table forTask() {
    TaskContext task = TaskContext.get();
    if (inline != null && task != null) {
      task.addTaskCompletionListener((TaskCompletionListener) done -> get().close());
    }
    return get();
  }

  /** Frees the table on the driver, the executors and their GPUs, for good. */
  public synchronized void close() {
    if (broadcast != null && broadcast.isValid()) {
      broadcast.destroy(true);
    } else if (inline != null) {
      inline.close();
    }
  }

  /** Frees the executors' and GPUs' copies. A query that still needs the table fetches it again. */
  public void unpersist() {
    Objects.requireNonNull(broadcast).unpersist(false);
    // The driver keeps its block, and in local mode it has a GPU too.
    get().close();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SharedTable table && identity.equals(table.identity);
  }

  @Override
  public int hashCode() {
    return identity.hashCode();
  }
}
