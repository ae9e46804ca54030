package io.gpufn.kernels.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.device.Devices;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.kernels.testing.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class PrefixScanTest {
  /** Either side of a thread's run and of a block's tile, with and without a weight per element. */
  private static final int[] LENGTHS = {0, 1, 7, 8, 15, 16, 257, 1536, 1537, 3584, 3585, 7300};

  private final Random random = new Random(5);

  private static PrefixScan scan(ScanOp op, boolean floating, ScanOption... options) {
    return new PrefixScan(op, floating, Set.of(options), false, false, true);
  }

  private static Column row(Kind kind, Object... values) {
    return Columns.of(kind, 1, List.of(Arrays.asList(values)));
  }

  /** A long row that starts with the given values. */
  private static Column padded(Kind kind, Object filler, Object... values) {
    List<Object> all = new ArrayList<>(Collections.nCopies(8000, filler));
    IntStream.range(0, values.length).forEach(i -> all.set(i * 9, values[i]));
    return row(kind, all.toArray());
  }

  private Object sometimes(Object value) {
    return random.nextInt(12) == 0 ? null : value;
  }

  private Column perRow(Kind kind, Supplier<Object> next) {
    return Columns.of(kind, 0, Columns.generate(LENGTHS.length + 1, () -> sometimes(next.get())));
  }

  private Column perElement(Kind kind, Supplier<Object> next) {
    return Columns.of(kind, 1, Columns.rows(() -> sometimes(next.get()), LENGTHS));
  }

  /** Floats here are small integers or signs, which no grouping rounds. Integer weights are odd. */
  private Column[] arguments(PrefixScan scan, Kind kind) {
    Supplier<Object> factor =
        () -> scan.floating() ? random.nextInt(2) * 2 - 1 : random.nextInt(9) * 2 - 7;
    Supplier<Object> term =
        () -> scan.op().picks() ? Columns.random(random, kind, 9000) : random.nextInt(19) - 9;
    List<Column> arguments =
        new ArrayList<>(List.of(perElement(kind, scan.op() == ScanOp.PRODUCT ? factor : term)));
    for (ScanOption option : new TreeSet<>(scan.options())) {
      arguments.add(
          switch (option) {
            case WEIGHT -> scan.reverse() ? perRow(Kind.INT, factor) : perElement(kind, factor);
            case INITIAL -> perRow(kind, scan.op() == ScanOp.PRODUCT ? factor : term);
            case RESET -> perElement(Kind.BYTE, () -> random.nextInt(700) == 0 ? 1 : 0);
            case FLOOR -> perRow(Kind.INT, () -> -1 - random.nextInt(60));
            case CAP -> perRow(kind, () -> 1 + random.nextInt(60));
          });
    }
    return arguments.toArray(Column[]::new);
  }

  @OnGpu
  @ParameterizedTest
  @CsvSource({
    "SUM, INT,", "SUM, DOUBLE,", "PRODUCT, LONG,", "PRODUCT, FLOAT,", "SUM, LONG, WEIGHT",
        "SUM, DOUBLE, WEIGHT",
    "SUM, SHORT, FLOOR", "SUM, DOUBLE, FLOOR", "MIN, FLOAT,", "MAX, LONG,", "MAX, DOUBLE,",
        "FILL, BYTE,"
  })
  void theGpuAnswersAsThePlainLoopDoes(ScanOp op, Kind kind, ScanOption option) {
    for (int variant = 0; variant < 3; variant++) {
      Set<ScanOption> options = new HashSet<>(option == null ? Set.of() : Set.of(option));
      if (variant > 0) {
        options.addAll(List.of(ScanOption.INITIAL, ScanOption.RESET));
        if (option == ScanOption.FLOOR) {
          options.add(ScanOption.CAP);
        }
      }
      PrefixScan scan =
          new PrefixScan(
              op, kind.isFloating() && !op.picks(), options, variant == 1, variant == 2, false);
      Gpu.assertSameAsJvm(scan, arguments(scan, kind));
    }
  }

  @OnGpu
  @ParameterizedTest
  @EnumSource(ScanOp.class)
  void rowsOfAnyMixOfLengthsAreScannedAsByTheLoop(ScanOp op) {
    random.setSeed(op.ordinal());
    for (int trial = 0; trial < 4 * Shapes.SCALE; trial++) {
      int[] lengths = Shapes.lengths(random, 20_000 * Shapes.SCALE);
      Kind kind = Columns.FIXED.get(random.nextInt(Columns.FIXED.size()));
      IntToDoubleFunction sign = _ -> random.nextInt(2) * 2 - 1;
      IntToDoubleFunction value = op == ScanOp.PRODUCT ? sign : _ -> random.nextInt(-99, 100);
      double nullShare = new double[] {0, 0.1, 0.999}[random.nextInt(3)];
      List<Column> arguments =
          new ArrayList<>(List.of(Shapes.lists(random, kind, nullShare, value, lengths)));
      Set<ScanOption> options = new HashSet<>();
      if (op == ScanOp.SUM && trial % 2 == 0) {
        options.add(ScanOption.WEIGHT);
        arguments.add(Shapes.lists(random, kind, 0, sign, lengths));
      }
      if (random.nextBoolean()) {
        options.add(ScanOption.RESET);
        arguments.add(
            Shapes.lists(random, Kind.BYTE, 0, _ -> random.nextInt(3000) / 2999, lengths));
      }
      boolean floating = kind.isFloating() && !op.picks();
      Gpu.assertSameAsJvm(
          new PrefixScan(op, floating, options, random.nextBoolean(), random.nextBoolean(), true),
          arguments.toArray(Column[]::new));
    }
  }

  /** Past 1,024 tiles, a tile's prefix comes from three levels of groups. */
  @Test
  @OnGpu
  void aRowOfThousandsOfTilesIsScannedAsByTheLoop() {
    int[] lengths = {50_000, 1_700_000 * Shapes.SCALE, 9};
    Gpu.assertSameAsJvm(
        scan(ScanOp.SUM, false, ScanOption.WEIGHT),
        Shapes.lists(random, Kind.INT, 0, _ -> random.nextInt(99), lengths),
        Shapes.lists(random, Kind.BYTE, 0, _ -> random.nextInt(2) * 2 - 1, lengths));
  }

  @Test
  @OnGpu
  void shortRowsRoundAlikeWhereverTheyAre() {
    PrefixScan sum = scan(ScanOp.SUM, true);
    Column x =
        Shapes.lists(
            random, Kind.DOUBLE, 0, _ -> random.nextGaussian(), 14, 40, 700, 3000, 3584, 5000, 90);
    Column alone = Gpu.run(sum, x);
    for (int shift : new int[] {1, 22, 500, 3583}) {
      Column before = Shapes.lists(random, Kind.DOUBLE, 0, _ -> 1e308, shift);
      Column shifted = Gpu.run(sum, ColumnBuilder.concat(List.of(before, x)));
      Gpu.assertSame(shifted.slice(1, shifted.size()), alone, "after " + shift);
    }
  }

  @Test
  @OnGpu
  void aNanOrInfinityAmongTheValuesNeedsNoSecondPass() {
    for (double special : new double[] {Double.NaN, Double.NEGATIVE_INFINITY}) {
      Column x = padded(Kind.DOUBLE, 1, 1, special);
      Column weight = Columns.of(Kind.DOUBLE, -0.5);
      for (PrefixScan scan :
          List.of(
              scan(ScanOp.SUM, true),
              scan(ScanOp.PRODUCT, true),
              scan(ScanOp.SUM, true, ScanOption.WEIGHT))) {
        Column[] arguments = scan.options().isEmpty() ? new Column[] {x} : new Column[] {x, weight};
        long before = Devices.launchCount();
        Gpu.assertSame(Gpu.run(scan, arguments), scan.run(arguments), scan + " of " + special);
        assertThat(Devices.launchCount() - before).isEqualTo(2);
      }
    }
  }

  @Test
  @OnGpu
  void productsUnderflowAndOverflowAsInTheLoop() {
    for (IntToDoubleFunction factor :
        List.<IntToDoubleFunction>of(
            _ -> 0.75, _ -> random.nextDouble(-1, 1), _ -> random.nextDouble(-9, 9))) {
      Gpu.assertSameAsJvm(
          scan(ScanOp.PRODUCT, true),
          Shapes.lists(random, Kind.DOUBLE, 0.01, factor, 3000, 9, 20_000, 3100));
    }
  }

  @Test
  @OnGpu
  void floatSumsRepeatBitForBitWhereverTheRowIs() {
    double[] values = IntStream.range(0, 500_000).mapToDouble(i -> 1.0 / (1 + i % 97)).toArray();
    Column x =
        Column.list(
            1,
            new int[] {0, values.length},
            null,
            Column.flat(Kind.DOUBLE, values.length, values, null));
    PrefixScan sum = scan(ScanOp.SUM, true);
    long[] first = Gpu.run(sum, x).elements().bits();
    // A simulator's order of blocks is fixed, so there the repeats prove nothing.
    for (int run = 0; run < (System.getenv("CUDASIM") == null ? 20 : 1); run++) {
      Column shifted =
          ColumnBuilder.concat(List.of(padded(Kind.DOUBLE, 0.1), row(Kind.DOUBLE, 1.0), x));
      assertThat(Gpu.run(sum, shifted).slice(2, 3).elements().bits()).isEqualTo(first);
    }
    Column loop = sum.run(x).elements();
    for (int i = 0; i < values.length; i += 997) {
      assertThat(Double.longBitsToDouble(first[i]))
          .isCloseTo(loop.number(i), within((i + 1) * Math.ulp(1.0) * loop.number(i)));
    }
  }

  @Test
  @OnGpu
  void regroupingMakesNoNanOrOverflowOfItsOwn() {
    Gpu.assertSameAsJvm(
        scan(ScanOp.SUM, true, ScanOption.WEIGHT),
        padded(Kind.DOUBLE, 0, 0, 0, 0, 1, 1),
        padded(Kind.DOUBLE, 1, 1, 1e200, 1e200));
    Gpu.assertSameAsJvm(
        scan(ScanOp.SUM, true, ScanOption.WEIGHT),
        padded(Kind.DOUBLE, 0, 0x1p1000),
        padded(Kind.DOUBLE, 1, 1, 1, 0x1p-700, 0x1p-700, 0x1p500, 0x1p500));
    Gpu.assertSameAsJvm(
        scan(ScanOp.SUM, true),
        padded(Kind.DOUBLE, 0, 0, -0x1p1023, 0x1p1023, 0x1p1023, -0x1p1023));
    Gpu.assertSameAsJvm(
        scan(ScanOp.PRODUCT, true), padded(Kind.DOUBLE, 1, 1, 0x1p700, 0x1p-700, 0x1p-700));
    long big = Long.MAX_VALUE;
    Gpu.assertSameAsJvm(scan(ScanOp.SUM, false), padded(Kind.LONG, 0, 0, -big, big, big, -big));
    Gpu.assertSameAsJvm(
        scan(ScanOp.SUM, false, ScanOption.FLOOR),
        padded(Kind.LONG, 1, 0, -big, -big, -big),
        Columns.of(Kind.INT, 0));
    PrefixScan wrapping =
        new PrefixScan(ScanOp.SUM, false, Set.of(ScanOption.FLOOR), false, false, false);
    Gpu.assertSameAsJvm(wrapping, padded(Kind.LONG, 1, big - 100), Columns.of(Kind.INT, 0));
  }

  @Test
  @OnGpu
  void theGpuLeavesErrorsToTheJvm() {
    List<Runnable> faults =
        List.of(
            () -> Gpu.run(scan(ScanOp.SUM, false), padded(Kind.LONG, 1, Long.MAX_VALUE - 2500)),
            () -> Gpu.run(scan(ScanOp.PRODUCT, false), row(Kind.LONG, Long.MIN_VALUE, -1)),
            () ->
                Gpu.run(
                    scan(ScanOp.SUM, false, ScanOption.WEIGHT),
                    row(Kind.INT, 1, 2),
                    row(Kind.INT, 1)),
            () ->
                Gpu.run(
                    scan(ScanOp.SUM, false, ScanOption.FLOOR, ScanOption.CAP),
                    row(Kind.INT, 1),
                    Columns.of(Kind.INT, 2),
                    Columns.of(Kind.INT, 1)));
    faults.forEach(
        fault -> assertThatThrownBy(fault::run).isInstanceOf(DeviceDeclinedException.class));
  }

  @Test
  void aRecurrenceDependsOnTheOrderOfItsSteps() {
    assertThat(
            scan(ScanOp.SUM, false, ScanOption.WEIGHT)
                .run(row(Kind.INT, 1, 4, 2, 7, 1), row(Kind.INT, 9, 2, 3, 0, 5)))
        .hasToString("[[1, 6, 20, 7, 36]]");
  }
}
