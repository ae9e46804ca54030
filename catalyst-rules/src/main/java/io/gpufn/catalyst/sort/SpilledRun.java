package io.gpufn.catalyst.sort;

import io.gpufn.kernels.column.Column;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.storage.TempLocalBlockId;
import scala.Tuple2;

/** Sorted chunks in a temporary file, compressed and encrypted as Spark's own spills are. */
final class SpilledRun {
  private final SerializerManager streams = SparkEnv.get().serializerManager();
  private final Tuple2<TempLocalBlockId, File> file =
      SparkEnv.get().blockManager().diskBlockManager().createTempLocalBlock();
  private final List<Closeable> open = new ArrayList<>();
  private int chunks;

  SpilledRun(scala.collection.Iterator<Column> sorted, TaskContext task) {
    try (ObjectOutputStream out =
        new ObjectOutputStream(
            streams.wrapStream(
                file._1(), new BufferedOutputStream(new FileOutputStream(file._2()))))) {
      for (; sorted.hasNext(); chunks++) {
        out.writeObject(sorted.next());
        out.reset();
      }
    } catch (IOException e) {
      delete();
      throw new UncheckedIOException(e);
    }
    task.taskMetrics().incDiskBytesSpilled(file._2().length());
  }

  Reader read() {
    try {
      ObjectInputStream in =
          new ObjectInputStream(
              streams.wrapStream(
                  file._1(), new BufferedInputStream(new FileInputStream(file._2()))));
      open.add(in);
      return new Reader(in, chunks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void delete() {
    open.forEach(JavaUtils::closeQuietly);
    FileUtils.deleteQuietly(file._2());
  }

  /** Reads the run from its start. */
  static final class Reader {
    private final ObjectInputStream in;
    private int chunksLeft;
    private Column chunk = Column.rows(0, List.of());
    private int position;

    Reader(ObjectInputStream in, int chunks) {
      this.in = in;
      this.chunksLeft = chunks;
    }

    /** Moves to the next chunk if this one is used up. */
    boolean hasRows() {
      if (position == chunk.size() && chunksLeft > 0) {
        try {
          chunk = (Column) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
          throw new IllegalStateException("A spill file cannot be read", e);
        }
        position = 0;
        chunksLeft--;
      }
      return position < chunk.size();
    }

    Column chunk() {
      return chunk;
    }

    /** Consumes the chunk's next rows up to the first that fails a test, as all later ones do. */
    Column takeWhile(IntPredicate test) {
      int from = position;
      for (int high = chunk.size(); position < high; ) {
        int middle = (position + high) >>> 1;
        if (test.test(middle)) {
          position = middle + 1;
        } else {
          high = middle;
        }
      }
      return chunk.slice(from, position);
    }
  }
}
