package io.gpufn.benchmarks.kernel;

import static io.gpufn.benchmarks.kernel.Inputs.floats;
import static io.gpufn.benchmarks.kernel.Inputs.longs;
import static io.gpufn.benchmarks.kernel.Inputs.ragged;
import static io.gpufn.benchmarks.kernel.Inputs.reals;
import static io.gpufn.benchmarks.kernel.Inputs.rowsOf;
import static io.gpufn.benchmarks.kernel.Inputs.skewed;
import static io.gpufn.benchmarks.kernel.Inputs.small;
import static io.gpufn.benchmarks.kernel.Inputs.withNulls;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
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
import io.gpufn.kernels.shuffle.Permute;
import io.gpufn.kernels.shuffle.ShuffleSample;
import io.gpufn.kernels.topk.TopK;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The work that the CUDA kernels and their peers are timed on, for n elements. */
final class CudaCases {
  private final int n;
  private final Map<String, Supplier<Case>> cases = new LinkedHashMap<>();

  /** {@code bytes} is the least that must be read and written. */
  record Case(Kernel kernel, long bytes, Column... arguments) {}

  private CudaCases(int n) {
    this.n = n;
    addLookups();
    addScans();
    addSamples();
    addTopKs();
    addOneHots();
  }

  /** The cases in whose names the pattern is found. */
  static Map<String, Supplier<Case>> matching(String regex, int n) {
    Map<String, Supplier<Case>> cases = new CudaCases(n).cases;
    cases.keySet().removeIf(Pattern.compile(regex).asPredicate().negate());
    return cases;
  }

  /** A case that reads all of its arguments once, and moves this many bytes more. */
  private static Case reading(Kernel kernel, long more, Column... arguments) {
    return new Case(kernel, more + Stream.of(arguments).mapToLong(Column::bytes).sum(), arguments);
  }

  /** Half of the probes hit. Each reads a bucket of 32 bytes. */
  private void addLookups() {
    int count = n / 2;
    cases.put(
        "membership",
        () -> membership(longs(count, Hashing::mix), longs(count, i -> Hashing.mix(2L * i)), 32));
    cases.put(
        "membership-cached",
        () ->
            membership(
                longs(count >> 8, Hashing::mix),
                longs(count, i -> Hashing.mix(i % (count >> 7))),
                0));
    // A hit also reads the stored key and its offset.
    cases.put(
        "membership-strings",
        () -> membership(Inputs.names(n / 16, 1), Inputs.names(n / 16, 2), 32 + 32));
  }

  private static Case membership(Column keys, Column probes, int tableBytesPerProbe) {
    List<Shard> shards =
        Entries.of(keys, null, 0).split(64).parallelStream().map(ShardBuilder::build).toList();
    KeySet table = KeySet.of(shards, false, 0);
    return reading(
        Lookup.CONTAINS.kernel(() -> table), (1L + tableBytesPerProbe) * probes.size(), probes);
  }

  private void addScans() {
    Supplier<Column> signs = () -> longs(n, i -> 1 - 2 * (Hashing.mix(i) & 1));
    Supplier<Column> doubles = () -> reals(Kind.DOUBLE, n, i -> Hashing.mix(i) >>> 56);
    cases.put("scan", () -> scan(ScanOp.SUM, rowsOf(n, small(n, 8))));
    cases.put("scan-doubles", () -> scan(ScanOp.SUM, rowsOf(n, doubles.get())));
    cases.put("scan-floats", () -> scan(ScanOp.SUM, rowsOf(n, floats(n))));
    cases.put("scan-nulls", () -> scan(ScanOp.SUM, rowsOf(n, withNulls(small(n, 8)))));
    cases.put(
        "scan-nan",
        () -> scan(ScanOp.SUM, rowsOf(n, reals(Kind.DOUBLE, n, i -> i == 99 ? Double.NaN : 1))));
    cases.put("scan-max", () -> scan(ScanOp.MAX, rowsOf(n, doubles.get())));
    cases.put("scan-floor", () -> sum(ScanOption.FLOOR, rowsOf(n, signs.get()), longs(1, _ -> 0)));
    cases.put(
        "recurrence", () -> sum(ScanOption.WEIGHT, rowsOf(n, small(n, 8)), rowsOf(n, signs.get())));
    cases.put(
        "recurrence-decay",
        () -> sum(ScanOption.WEIGHT, rowsOf(n, doubles.get()), reals(Kind.DOUBLE, 1, _ -> 0.9)));
    cases.put("segmented-scan", () -> scan(ScanOp.SUM, ragged(small(n, 8))));
    cases.put("segmented-scan-doubles", () -> scan(ScanOp.SUM, ragged(doubles.get())));
    cases.put("segmented-scan-tiny", () -> scan(ScanOp.SUM, rowsOf(4, small(n, 8))));
    cases.put("segmented-scan-skewed", () -> scan(ScanOp.SUM, skewed(small(n, 8))));
    cases.put(
        "segmented-scan-underflow",
        () -> scan(ScanOp.PRODUCT, rowsOf(n / 256, reals(Kind.DOUBLE, n, _ -> 0.5))));
  }

  private Case scan(ScanOp op, Column rows) {
    boolean floating = rows.elements().kind().isFloating() && !op.picks();
    return reading(new PrefixScan(op, floating, Set.of(), false, false, true), 8L * n, rows);
  }

  private Case sum(ScanOption option, Column rows, Column argument) {
    boolean floating = rows.elements().kind().isFloating();
    PrefixScan sum = new PrefixScan(ScanOp.SUM, floating, Set.of(option), false, false, true);
    return reading(sum, 8L * n, rows, argument);
  }

  private void addSamples() {
    cases.put("permutation", () -> permutation(n));
    // Most of the network's values then lie past the range, and take another turn.
    cases.put("permutation-uneven", () -> permutation(n / 8 * 5));
    cases.put(
        "sample",
        () ->
            reading(
                new ShuffleSample(16, false, false),
                8L * n,
                longs(n / 16, _ -> 1_000_000),
                longs(n / 16, i -> i)));
  }

  private static Case permutation(int size) {
    return reading(new Permute(size, 7), 8L * size, longs(size, i -> i));
  }

  private void addTopKs() {
    cases.put("topk-long", () -> top(100, 1, rowsOf(n, floats(n))));
    cases.put("topk-long-longs", () -> top(100, 1, rowsOf(n, small(n, 40))));
    cases.put("topk-long-nulls", () -> top(100, 1, rowsOf(n, withNulls(floats(n)))));
    cases.put("topk-long-rising", () -> top(100, 1, rowsOf(n, reals(Kind.FLOAT, n, i -> i))));
    cases.put("topk-long-constant", () -> top(100, 1, rowsOf(n, reals(Kind.FLOAT, n, _ -> 1))));
    for (int k : new int[] {1, 1000, 4096}) {
      cases.put("topk-long-k" + k, () -> top(k, 1, rowsOf(n, floats(n))));
    }
    cases.put("topk-long-binned", () -> top(1000, 0.95f, rowsOf(n, floats(n))));
    cases.put("topk-medium", () -> top(10, 1, rowsOf(4096, floats(n))));
    cases.put("topk-medium-k100", () -> top(100, 1, rowsOf(4096, floats(n))));
    cases.put("topk-short", () -> top(8, 1, rowsOf(64, floats(n))));
    cases.put("topk-short-longs", () -> top(8, 1, rowsOf(64, small(n, 40))));
    cases.put("topk-short-ragged", () -> top(8, 1, ragged(floats(n))));
    cases.put("topk-short-skewed", () -> top(8, 1, skewed(floats(n))));
  }

  private static Case top(int k, float recall, Column rows) {
    long written = (long) rows.size() * k * (rows.elements().kind().width() + Integer.BYTES);
    return reading(new TopK(k, recall, true, true), written, rows);
  }

  private void addOneHots() {
    Kernel densify = tableless(new Densify(new Classes(128, Unknown.ERROR)));
    cases.put("one-hot", () -> reading(densify, 4L * n, small(n / 128, 7)));
    cases.put("one-cold", () -> oneCold(rowsOf(128, floats(n))));
    cases.put("one-cold-longs", () -> oneCold(rowsOf(128, small(n, 40))));
    cases.put("one-cold-nulls", () -> oneCold(rowsOf(128, withNulls(floats(n)))));
    cases.put("one-cold-skewed", () -> oneCold(skewed(floats(n))));
    cases.put("gather", () -> gather(32));
    cases.put("gather-unaligned", () -> gather(33));
  }

  private static Case oneCold(Column rows) {
    return reading(tableless(new OneCold(false)), 4L * rows.size(), rows);
  }

  /** The matrix is read once, and then stays in the cache. */
  private Case gather(int width) {
    Column matrix = rowsOf(width, floats(width << 16));
    Vocabulary weights = new Vocabulary(matrix, longs(matrix.size(), i -> i));
    int rows = n / width;
    long written = 4L * rows * (width + 1);
    return reading(new LabelAt().kernel(() -> weights), written + matrix.bytes(), small(rows, 16));
  }

  static Kernel tableless(Operation operation) {
    return operation.kernel(() -> {
      throw new IllegalStateException("There is no table");
    });
  }
}
