package io.gpufn.catalyst.scan;

import io.gpufn.kernels.Limits;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RangeBounds;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** A random sample of the sort keys of one task's rows. */
final class KeySample {
  /** Sampled rows per range to be cut: enough for sizes within about a tenth. */
  private static final int ROWS_PER_RANGE = 300;

  private static final int MAX_ROWS = 200_000;

  private final RowOrder order;
  private final SplittableRandom random;
  private final int maxRows;
  private final long maxBytes;
  private ColumnBuilder kept;
  private long stride = 1;
  private long strideStart;
  private long next;
  private long seen;
  private double bytes;

  /**
   * A finished sample.
   *
   * @param keys rows in which only the key fields are filled in
   * @param bytes the size of the rows that they were drawn from
   */
  record Drawn(Column keys, double bytes) implements Serializable {}

  /** {@code none} is a batch of the input's type with no rows. */
  KeySample(Column none, RowOrder order, int ranges, int task, int tasks) {
    this.order = order;
    random = new SplittableRandom(task);
    maxRows = 2 * Math.max(20, (int) Math.min(MAX_ROWS, (long) ROWS_PER_RANGE * ranges) / tasks);
    maxBytes = Limits.MAX_BATCH_BYTES / tasks;
    kept = ColumnBuilder.like(keysOf(none), 0);
  }

  /** The cuts that the samples of all tasks suggest. */
  static RangeBounds bounds(List<Drawn> samples, RowOrder order, int ranges) {
    double[] weights =
        samples.stream()
            .flatMapToDouble(sample ->
                DoubleStream.generate(() -> sample.bytes / sample.keys.size())
                    .limit(sample.keys.size()))
            .toArray();
    return new RangeBounds(
        order, ColumnBuilder.concat(samples.stream().map(Drawn::keys).toList()), weights, ranges);
  }

  /** Takes a row from each stride, and doubles the stride whenever that gives too many. */
  void add(Column batch) {
    Column keys = keysOf(batch);
    for (; next < seen + batch.size(); next = strideStart + random.nextLong(stride)) {
      kept.append(keys, (int) (next - seen));
      strideStart += stride;
      if (kept.size() % 2 == 0 && (kept.size() >= maxRows || kept.bytes() > maxBytes)) {
        int half = kept.size() / 2;
        Column thinned =
            kept.build()
                .take(IntStream.range(0, half).map(i -> 2 * i + random.nextInt(2)).toArray(), half);
        kept = ColumnBuilder.like(thinned, 2 * half);
        kept.append(thinned, 0, half);
        // Long keys may halve it more often than there are bits.
        stride = Math.min(2 * stride, seen + batch.size());
      }
    }
    seen += batch.size();
    bytes += (double) batch.bytes();
  }

  Drawn finish() {
    return new Drawn(kept.build(), bytes);
  }

  private Column keysOf(Column rows) {
    List<Column> fields =
        new ArrayList<>(
            Collections.nCopies(rows.childCount(), Column.rows(rows.size(), List.of())));
    order.keys().forEach(key -> fields.set(key.field(), rows.child(key.field())));
    return Column.rows(rows.size(), fields);
  }
}
