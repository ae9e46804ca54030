package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import io.gpufn.kernels.onehot.OneCold;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.shuffle.Permutation;
import io.gpufn.kernels.topk.TopK;
import it.unimi.dsi.fastutil.floats.FloatHeapPriorityQueue;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Each JVM kernel beside fastutil or a plain loop. Both sides give columns with equal sums. */
final class JvmCases {
  private static final int BATCH = 4096;
  private static final int SIZE = 1 << 22;

  private JvmCases() {}

  record Case(Supplier<Column> ours, Supplier<Column> peer) {}

  static Case named(String name) {
    return switch (name) {
      case "membership-small" -> membership(1000);
      case "membership-large" -> membership(5_000_000);
      case "lookup" -> lookup();
      case "scan" -> scan();
      case "one-cold" -> oneCold();
      case "permutation" -> permutation();
      case "top-10" -> topK(4096, 10);
      case "top-1000" -> topK(SIZE, 1000);
      default -> throw new IllegalArgumentException(name);
    };
  }

  /** A quarter of them are among the first {@code keys} hashes. */
  private static Column probes(int keys) {
    return Inputs.longs(SIZE, i -> Hashing.mix(Hashing.below(Hashing.random(1, i), 4 * keys)));
  }

  /** Works through the rows in Spark's batches, and returns the last one's result. */
  private static Supplier<Column> batched(Column rows, int size, UnaryOperator<Column> work) {
    List<Column> batches =
        IntStream.range(0, rows.size() / size)
            .mapToObj(i -> rows.slice(i * size, (i + 1) * size))
            .toList();
    return () -> batches.stream().map(work).reduce((earlier, later) -> later).orElseThrow();
  }

  private static Case of(Column rows, int batch, Kernel kernel, UnaryOperator<Column> peer) {
    return new Case(batched(rows, batch, kernel::run), batched(rows, batch, peer));
  }

  private static Case membership(int size) {
    Column keys = Inputs.longs(size, Hashing::mix);
    KeySet table = KeySet.of(keys, null);
    LongOpenHashSet set = new LongOpenHashSet(keys.bits());
    return of(
        probes(size),
        BATCH,
        Lookup.CONTAINS.kernel(() -> table),
        batch -> {
          long[] probes = batch.bits();
          byte[] found = new byte[BATCH];
          for (int i = 0; i < BATCH; i++) {
            found[i] = (byte) (set.contains(probes[i]) ? 1 : 0);
          }
          return Column.flat(Kind.BYTE, BATCH, found, null);
        });
  }

  private static Case lookup() {
    Column keys = Inputs.longs(5_000_000, Hashing::mix);
    Column values = Inputs.longs(keys.size(), i -> i);
    KeySet table = KeySet.of(keys, values);
    Long2LongOpenHashMap map = new Long2LongOpenHashMap(keys.bits(), values.bits());
    return of(
        probes(keys.size()),
        BATCH,
        Lookup.GET.kernel(() -> table),
        batch -> {
          long[] probes = batch.bits();
          long[] found = new long[BATCH];
          for (int i = 0; i < BATCH; i++) {
            found[i] = map.get(probes[i]);
          }
          return Column.flat(Kind.LONG, BATCH, found, null);
        });
  }

  private static Case scan() {
    return of(
        Inputs.rowsOf(256, Inputs.small(SIZE, 8)),
        1,
        new PrefixScan(ScanOp.SUM, false, Set.of(), false, false, true),
        row -> {
          long[] values = row.elements().bits();
          long[] sums = new long[row.length(0)];
          long sum = 0;
          for (int i = 0; i < sums.length; i++) {
            sum = Math.addExact(sum, values[i]);
            sums[i] = sum;
          }
          return Column.flat(Kind.LONG, sums.length, sums, null);
        });
  }

  private static Case oneCold() {
    return of(
        Inputs.rowsOf(4096, Inputs.floats(SIZE)),
        1,
        CudaCases.tableless(new OneCold(false)),
        row -> {
          float[] scores = (float[]) row.elements().data();
          int best = 0;
          for (int i = 1; i < row.length(0); i++) {
            best = scores[i] > scores[best] ? i : best;
          }
          return Column.flat(Kind.INT, 1, new int[] {best}, null);
        });
  }

  /** The peer is Fisher-Yates, which needs memory for the whole range. */
  private static Case permutation() {
    return new Case(
        () -> {
          long[] order = LongStream.range(0, SIZE).toArray();
          Permutation.of(SIZE, 7).apply(order, 0, SIZE);
          return Column.flat(Kind.LONG, SIZE, order, null);
        },
        () -> {
          long[] order = LongStream.range(0, SIZE).toArray();
          LongArrays.shuffle(order, new Random(7));
          return Column.flat(Kind.LONG, SIZE, order, null);
        });
  }

  private static Case topK(int length, int k) {
    return of(
        Inputs.rowsOf(length, Inputs.floats(SIZE)),
        1,
        new TopK(k, 1, true, true),
        row -> {
          float[] scores = (float[]) row.elements().data();
          FloatHeapPriorityQueue heap = new FloatHeapPriorityQueue(Arrays.copyOf(scores, k));
          for (int i = k; i < length; i++) {
            if (scores[i] > heap.firstFloat()) {
              heap.dequeueFloat();
              heap.enqueue(scores[i]);
            }
          }
          float[] best = new float[k];
          for (int i = k - 1; i >= 0; i--) {
            best[i] = heap.dequeueFloat();
          }
          return Column.flat(Kind.FLOAT, k, best, null);
        });
  }
}
