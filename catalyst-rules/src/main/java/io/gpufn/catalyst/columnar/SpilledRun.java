package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.PackedColumn;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.storage.TempLocalBlockId;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** A task's chunks in a temporary file, compressed and encrypted as Spark's own spills are. */
public final class SpilledRun implements AutoCloseable {
  private final SerializerManager streams = SparkEnv.get().serializerManager();
  private final Tuple2<TempLocalBlockId, File> file =
      SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock();
  private final List<Closeable> open = new ArrayList<>();
  private int count;

  public SpilledRun(scala.collection.Iterator<Column> chunks) {
    TaskContext task = TaskContext.get();
    task.addTaskCompletionListener((TaskCompletionListener) _ -> close());
    try (DataOutputStream out =
        new DataOutputStream(
            streams.wrapStream(
                file._1(), new BufferedOutputStream(new FileOutputStream(file._2()))))) {
      for (; chunks.hasNext(); count++) {
        task.killTaskIfInterrupted();
        byte[] packed = PackedColumn.pack(chunks.next());
        out.writeInt(packed.length);
        out.write(packed);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    task.taskMetrics().incDiskBytesSpilled(file._2().length());
  }

  /** The chunks from the start, as often as it is called. */
  public scala.collection.Iterator<Column> read() {
    DataInputStream in =
        Failable.call(() ->
            new DataInputStream(
                streams.wrapStream(
                    file._1(), new BufferedInputStream(new FileInputStream(file._2())))));
    open.add(in);
    return Scala.range(0, count)
        .map(_ ->
            Failable.call(() -> {
              byte[] packed = new byte[in.readInt()];
              in.readFully(packed);
              return PackedColumn.unpack(packed);
            }));
  }

  /** Deletes the file; the task's end does so too. */
  @Override
  public void close() {
    open.forEach(JavaUtils::closeQuietly);
    open.clear();
    FileUtils.deleteQuietly(file._2());
  }
}
