package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.Utils;

/**
 * The input of a step that needs to know something of all rows first, such as how many there are.
 * Each task of the step before leaves its rows in its shuffle file, with a note for everyone. So
 * the input is evaluated once, and neither a job nor the driver has to pass the notes on.
 *
 * @param <N> the type of the notes
 */
public final class Held<N extends Serializable> implements Serializable {
  private static final long serialVersionUID = 1;

  private static final int ROWS = 0;
  private static final int NOTES = 1;

  /** Reading this partition only makes a task wait for the exchange, and places it by its rows. */
  private static final int EMPTY = 2;

  private final transient BlockExchangeExec exchange;

  /** A partition for each sender's rows, then one with all notes. */
  private final RDD<InternalRow> blocks;

  private final Partition[] partitions;

  private record Note<N extends Serializable>(int sender, N contents) implements Serializable {}

  /** What a task makes of the rows of some senders. */
  public interface Reader<T> extends Serializable {
    scala.collection.Iterator<T> read(scala.collection.Iterator<Integer> senders);
  }

  /** Reads an exchange made by {@link #exchange}. */
  public Held(SparkPlan stage) {
    exchange = BlockExchangeExec.readBy(Batches.unconverted(stage)).orElseThrow();
    blocks =
        exchange.blocks(
            Stream.concat(
                IntStream.range(0, exchange.numMappers())
                    .mapToObj(
                        sender -> new PartialReducerPartitionSpec(ROWS, sender, sender + 1, 0)),
                Stream.of(BlockExchangeExec.partitions(NOTES, NOTES + 1))));
    partitions = blocks.partitions();
  }

  /** An exchange for a route whose tasks call {@link #send}. */
  public static BlockExchangeExec exchange(Route route, SparkPlan input) {
    return BlockExchangeExec.fixed(route, EMPTY + 1, input);
  }

  /** The blocks of one sender. Its note is made once its rows have gone by. */
  public static scala.collection.Iterator<Block> send(
      int sender, scala.collection.Iterator<Column> rows, Supplier<Serializable> note) {
    return rows.map(batch -> Block.of(ROWS, batch))
        .<Block>concat(() -> Rdds.single(note(sender, note.get(), 0, 0)));
  }

  /** A note, which stands for so many rows in the exchange's statistics. */
  public static Block note(int sender, Serializable contents, long rows, long rowBytes) {
    byte[] bytes = SerializationUtils.serialize(new Note<>(sender, contents));
    return new Block(NOTES, bytes, Hashing.bytes(bytes, 0, bytes.length, 0), rows, rowBytes);
  }

  /** The most tasks that should each fetch a note from every sender. */
  public static int maxReaders(SparkPlan operator) {
    return Math.max(
        operator.conf().defaultNumShufflePartitions(),
        operator.sparkContext().defaultParallelism());
  }

  /** Gives each task some consecutive senders, and runs it where their rows are. */
  public <T> RDD<T> read(Class<? super T> type, Reader<T> reader) {
    int senders = partitions.length - 1;
    int tasks = Math.min(senders, maxReaders(exchange));
    int[] starts =
        IntStream.rangeClosed(0, tasks)
            .map(task -> (int) ((long) senders * task / Math.max(1, tasks)))
            .toArray();
    return Rdds.mapPartitions(
        exchange.blocks(
            IntStream.range(0, tasks)
                .mapToObj(task ->
                    new PartialReducerPartitionSpec(EMPTY, starts[task], starts[task + 1], 0))),
        type,
        (task, _) -> reader.read(Scala.range(starts[task], starts[task + 1])));
  }

  /** The same items, in tasks that may call {@link #notes}. */
  public <T> RDD<T> before(RDD<T> items) {
    RDD<InternalRow> waits =
        exchange.blocks(
            Stream.generate(() -> BlockExchangeExec.partitions(EMPTY, EMPTY + 1))
                .limit(items.getNumPartitions()));
    return Rdds.after(waits, items);
  }

  /** In a task, all notes in the order of their senders. */
  public List<N> notes() {
    List<Note<N>> notes = new ArrayList<>();
    fetch(partitions.length - 1)
        .foreach(block ->
            notes.add(
                Utils.deserialize(Block.bytesOf(block), Utils.getContextOrSparkClassLoader())));
    return notes.stream()
        .sorted(Comparator.comparingInt(Note::sender))
        .map(Note::contents)
        .toList();
  }

  /** In a task, any sender's rows, in its order. */
  public scala.collection.Iterator<Column> rows(int sender) {
    return fetch(sender).map(Block::rowsOf);
  }

  private scala.collection.Iterator<InternalRow> fetch(int partition) {
    return blocks.iterator(partitions[partition], TaskContext.get());
  }
}
