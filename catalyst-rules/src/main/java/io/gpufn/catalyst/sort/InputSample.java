package io.gpufn.catalyst.sort;

import io.gpufn.bridge.Parcel;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;

/**
 * A random sample of the sort keys of an input, and the input's size.
 *
 * @param keys rows in which only the key fields are filled in
 * @param weights the bytes of input that each row stands for
 */
public record InputSample(Column keys, double[] weights) implements Serializable {
  /** Sampled rows per partition to be cut: enough for sizes within about a tenth. */
  private static final int ROWS_PER_PARTITION = 100;

  private static final int MAX_ROWS = 200_000;

  /** Reads the input once. {@code none} is a batch of its type with no rows. */
  public static InputSample of(
      RDD<Column> input, Column none, RowOrder order, int expectedPartitions) {
    int inputs = input.getNumPartitions();
    int perInput =
        Math.max(
            20,
            (int) Math.min(MAX_ROWS, 3L * ROWS_PER_PARTITION * expectedPartitions)
                / Math.max(1, inputs));
    List<Parcel<InputSample>> parts =
        Rdds.collect(
            input,
            IntStream.range(0, inputs).boxed().toList(),
            (partition, batches) ->
                Rdds.single(new Parcel<>(draw(batches, none, order, perInput, partition), 0)));
    List<InputSample> all = parts.stream().map(Parcel::contents).toList();
    return new InputSample(
        ColumnBuilder.concat(
            Stream.concat(Stream.of(keysOf(none, order)), all.stream().map(InputSample::keys))
                .toList()),
        all.stream().flatMapToDouble(part -> DoubleStream.of(part.weights)).toArray());
  }

  public double bytes() {
    return DoubleStream.of(weights).sum();
  }

  /** Takes a row from each stride, and doubles the stride whenever that gives too many. */
  private static InputSample draw(
      scala.collection.Iterator<Column> batches,
      Column none,
      RowOrder order,
      int wanted,
      int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    ColumnBuilder kept = ColumnBuilder.like(keysOf(none, order), 0);
    long stride = 1;
    long strideStart = 0;
    long next = 0;
    long seen = 0;
    double bytes = 0;
    while (batches.hasNext()) {
      Column batch = batches.next();
      Column keys = keysOf(batch, order);
      for (; next < seen + batch.size(); next = strideStart + random.nextLong(stride)) {
        kept.append(keys, (int) (next - seen));
        strideStart += stride;
        if (kept.size() == 2 * wanted) {
          Column half =
              kept.build()
                  .take(
                      IntStream.range(0, wanted).map(i -> 2 * i + random.nextInt(2)).toArray(),
                      wanted);
          kept = ColumnBuilder.like(half, 2 * wanted);
          kept.append(half, 0, wanted);
          stride *= 2;
        }
      }
      seen += batch.size();
      bytes += batch.bytes();
    }
    double[] weights = new double[kept.size()];
    Arrays.fill(weights, bytes / Math.max(1, weights.length));
    return new InputSample(kept.build(), weights);
  }

  private static Column keysOf(Column rows, RowOrder order) {
    List<Column> fields =
        new ArrayList<>(
            Collections.nCopies(rows.childCount(), Column.rows(rows.size(), List.of())));
    order.keys().forEach(key -> fields.set(key.field(), rows.child(key.field())));
    return Column.rows(rows.size(), fields);
  }
}
