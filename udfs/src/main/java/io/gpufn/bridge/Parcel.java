package io.gpufn.bridge;

import com.esotericsoftware.kryo.DefaultSerializer;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.gpufn.kernels.Table;
import java.io.Serializable;
import org.apache.spark.util.KnownSizeEstimation;

/**
 * Carries one of our objects through a shuffle, cache or broadcast. It is the only class that Kryo
 * sees, and it tells Spark its size instead of having it walked.
 */
@DefaultSerializer(JavaSerializer.class)
public final class Parcel<T extends Serializable>
    implements Serializable, KnownSizeEstimation, AutoCloseable {
  private static final long serialVersionUID = 1;

  private final T contents;
  private final long bytes;

  public Parcel(T contents, long bytes) {
    this.contents = contents;
    this.bytes = bytes;
  }

  public T contents() {
    return contents;
  }

  @Override
  public long estimatedSize() {
    return bytes;
  }

  /** Spark calls this when it drops the block, which is when a table must leave the GPUs too. */
  @Override
  public void close() {
    if (contents instanceof Table table) {
      table.close();
    }
  }
}
