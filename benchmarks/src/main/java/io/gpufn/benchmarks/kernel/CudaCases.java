package io.gpufn.benchmarks.kernel;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.Entries;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import io.gpufn.kernels.lut.Shard;
import io.gpufn.kernels.lut.ShardBuilder;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Densify;
import io.gpufn.kernels.onehot.LabelAt;
import io.gpufn.kernels.onehot.OneCold;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.onehot.Vocabulary;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import io.gpufn.kernels.shuffle.ShuffleIndex;
import io.gpufn.kernels.topk.TopK;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The work that the CUDA kernels and their peers are timed on, for n elements. */
final class CudaCases {
  private CudaCases() {}

  /** {@code bytes} is the least that must be read and written. */
  record Case(Kernel kernel, long bytes, Column... arguments) {}

  static Map<String, Supplier<Case>> all(int n) {
    Map<String, Supplier<Case>> cases = new LinkedHashMap<>();
    cases.put("membership", () -> membership(n / 2));
    cases.put("scan", () -> new Case(sum(Set.of()), 16L * n, Inputs.rowsOf(n, Inputs.small(n, 8))));
    cases.put(
        "recurrence",
        () ->
            new Case(
                sum(Set.of(ScanOption.WEIGHT)),
                24L * n,
                Inputs.rowsOf(n, Inputs.small(n, 8)),
                Inputs.rowsOf(n, Inputs.longs(n, i -> 1 - 2 * (Hashing.mix(i) & 1)))));
    cases.put("segmented-scan", () -> new Case(sum(Set.of()), 16L * n, ragged(Inputs.small(n, 8))));
    cases.put(
        "permutation",
        () ->
            new Case(
                new ShuffleIndex(),
                8L * n,
                Inputs.longs(n, i -> i),
                Inputs.longs(n, i -> n),
                Inputs.longs(n, i -> 7)));
    cases.put(
        "topk-long",
        () -> new Case(new TopK(100, 1, true, true), 4L * n, Inputs.rowsOf(n, Inputs.floats(n))));
    cases.put(
        "topk-short",
        () -> new Case(new TopK(8, 1, true, true), 5L * n, Inputs.rowsOf(64, Inputs.floats(n))));
    cases.put(
        "one-hot",
        () ->
            new Case(
                tableless(new Densify(new Classes(128, Unknown.ERROR))),
                4L * n,
                Inputs.small(n / 128, 7)));
    cases.put(
        "one-cold",
        () ->
            new Case(tableless(new OneCold(false)), 4L * n, Inputs.rowsOf(128, Inputs.floats(n))));
    cases.put("gather", () -> gather(n));
    return cases;
  }

  private static PrefixScan sum(Set<ScanOption> options) {
    return new PrefixScan(ScanOp.SUM, false, options, false, false, false);
  }

  static Kernel tableless(Operation operation) {
    return operation.kernel(() -> {
      throw new IllegalStateException("There is no table");
    });
  }

  /** Half of the probes hit. Each reads a bucket of 32 bytes. */
  private static Case membership(int count) {
    Column keys = Inputs.longs(count, Hashing::mix);
    List<Shard> shards =
        Entries.of(keys, null, 0).split(64).parallelStream().map(ShardBuilder::build).toList();
    KeySet table = KeySet.of(shards, false, 0);
    return new Case(
        Lookup.CONTAINS.kernel(() -> table),
        41L * count,
        Inputs.longs(count, i -> Hashing.mix(2L * i)));
  }

  /** A row starts at one position in 256, at random. */
  private static Column ragged(Column values) {
    int n = values.size();
    int[] offsets =
        IntStream.rangeClosed(0, n).filter(i -> i == n || (Hashing.mix(i) & 255) == 0).toArray();
    return Column.list(offsets.length - 1, offsets, null, values);
  }

  private static Case gather(int n) {
    Vocabulary weights =
        new Vocabulary(Inputs.rowsOf(32, Inputs.floats(32 << 16)), Inputs.longs(1 << 16, i -> i));
    return new Case(new LabelAt().kernel(() -> weights), 4L * n, Inputs.small(n / 32, 16));
  }
}
