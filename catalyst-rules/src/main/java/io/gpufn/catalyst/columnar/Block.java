package io.gpufn.catalyst.columnar;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Digest;
import io.gpufn.kernels.column.PackedColumn;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.StructType;

/**
 * What a {@link BlockExchangeExec} sends to one partition in one piece.
 *
 * @param digest adds up to the same sum whenever a task sends the same rows, in whatever order
 * @param rows how many rows it stands for, in the statistics that adaptive execution plans by
 * @param rowBytes their size as Spark's rows, for the same
 */
public record Block(int partition, byte[] bytes, long digest, long rows, long rowBytes) {
  /** Input is gathered until its blocks average this many rows, or it fills a batch. */
  private static final int ROWS_PER_BLOCK = 8192;

  /** Smaller blocks cost more in the headers of their columns than rows would. */
  private static final int MIN_ROWS_PER_BLOCK = 64;

  /** The most partitions for which rows of this type still make blocks that are worth sending. */
  public static int maxPartitions(StructType rows) {
    return Math.max(
        1, Limits.MAX_BATCH_BYTES / MIN_ROWS_PER_BLOCK / Math.max(1, rows.defaultSize()));
  }

  static Block of(int partition, Column rows) {
    int fields = rows.childCount();
    long rowBytes =
        (UnsafeRow.calculateBitSetWidthInBytes(fields) + (long) Long.BYTES * fields) * rows.size();
    for (Column field : rows.fields()) {
      rowBytes += field.kind().isFixedWidth() ? 0 : field.bytes();
    }
    return new Block(partition, PackedColumn.pack(rows), Digest.of(rows), rows.size(), rowBytes);
  }

  /** The batches as blocks, each row in the partition that {@code router} gives it. */
  public static scala.collection.Iterator<Block> route(
      scala.collection.Iterator<Column> batches, int partitions, Function<Column, int[]> router) {
    return Rdds.iterator(() ->
            Batches.gather(batches, (long) ROWS_PER_BLOCK * partitions, Limits.MAX_BATCH_BYTES))
        .flatMap(rows -> {
          List<Column> parts =
              partitions == 1 ? List.of(rows) : rows.split(router.apply(rows), partitions);
          return Scala.range(0, partitions)
              .filter(partition -> parts.get(partition).size() > 0)
              .map(partition -> of(partition, parts.get(partition)));
        });
  }

  /** A block as the shuffle carries it. */
  InternalRow toRow() {
    UnsafeRowWriter writer = new UnsafeRowWriter(2, bytes.length + Long.BYTES);
    writer.resetRowWriter();
    writer.write(0, digest);
    writer.write(1, bytes);
    return writer.getRow();
  }

  static byte[] bytesOf(InternalRow row) {
    return row.getBinary(1);
  }

  static Column rowsOf(InternalRow row) {
    return PackedColumn.unpack(bytesOf(row));
  }

  /**
   * Lets Spark tell whether a retried task has sent other rows. Its own checksum would differ
   * whenever the same rows fell into other blocks, and it would run later stages again or give up.
   */
  static final class Checksum extends RowBasedChecksum {
    private static final long serialVersionUID = 1;
    private long sum;

    @Override
    public long calculateRowChecksum(Object key, Object value) {
      return ((InternalRow) value).getLong(0);
    }

    @Override
    public void update(Object key, Object value) {
      sum += calculateRowChecksum(key, value);
    }

    @Override
    public long getValue() {
      return sum;
    }
  }
}
