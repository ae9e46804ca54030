package io.gpufn.bridge;

import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockResult;
import scala.Option;
import scala.reflect.ClassTag;

/** Reads blocks from Spark's block manager, wherever in the cluster they are. */
public final class Blocks {
  private Blocks() {}

  /** The block's first value; empty if the block is gone. */
  @SuppressWarnings("unchecked")
  public static <T> Optional<T> first(BlockId id, ClassTag<T> type) {
    Option<BlockResult> block = SparkEnv.get().blockManager().get(id, type);
    // Reading to the end releases the block's lock.
    return block.isEmpty() ? Optional.empty() : Optional.of((T) block.get().data().toList().head());
  }
}
