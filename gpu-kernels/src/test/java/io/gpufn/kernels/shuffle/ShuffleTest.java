package io.gpufn.kernels.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.gpufn.kernels.WithConstants;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.inference.ChiSquareTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShuffleTest {
  private static final double LEVEL = 0.001;

  private static int[] roundKeys(String[] vector) {
    return Stream.of(vector[1].split(",")).mapToInt(Integer::parseUnsignedInt).toArray();
  }

  private static long[] permutation(int n, long seed) {
    long[] values = LongStream.range(0, n).toArray();
    Permutation.of(n, seed).apply(values, 0, n);
    return values;
  }

  private static long[] sample(int n, long seed) {
    return new ShuffleSample(n, false, false)
        .run(Columns.of(Kind.LONG, n), Columns.of(Kind.LONG, seed))
        .elements()
        .bits();
  }

  /** Neighbouring keys under one seed. */
  private static long[] keyedSample(int n, long key) {
    return new ShuffleSample(n, true, false)
        .run(Columns.of(Kind.LONG, n), Columns.of(Kind.LONG, 42), Columns.of(Kind.LONG, key))
        .elements()
        .bits();
  }

  private static final List<BiFunction<Integer, Long, long[]>> SHUFFLES =
      List.of(ShuffleTest::permutation, ShuffleTest::sample, ShuffleTest::keyedSample);

  private static void assertUniform(long[] counts) {
    double[] expected = new double[counts.length];
    Arrays.fill(expected, 1);
    assertThat(new ChiSquareTest().chiSquareTest(expected, counts)).isGreaterThan(LEVEL);
  }

  @Test
  void matchesLibcudacxx() throws IOException {
    for (String[] vector : Columns.vectors("feistel.tsv")) {
      // One value takes the scalar loop, and a hundred the vectorized one.
      for (int copies : new int[] {1, 100}) {
        long[] values = new long[copies];
        Arrays.fill(values, Long.parseLong(vector[2]));
        new Permutation(Long.parseLong(vector[0]), roundKeys(vector)).apply(values, 0, copies);
        assertThat(values).containsOnly(Long.parseLong(vector[3]));
      }
    }
  }

  @Test
  @OnGpu
  void theGpuMatchesLibcudacxx() throws IOException {
    List<String[]> vectors = Columns.vectors("feistel.tsv");
    Gpu.inScope(scope -> {
      for (String[] vector : vectors) {
        Permutation order = new Permutation(Long.parseLong(vector[0]), roundKeys(vector));
        DeviceColumn position =
            DeviceColumns.upload(scope, Columns.of(Kind.LONG, Long.parseLong(vector[2])));
        assertThat(DeviceColumns.download(scope, order.launch(scope, position)).bits())
            .containsExactly(Long.parseLong(vector[3]));
      }
      return null;
    });
  }

  @ParameterizedTest
  @CsvSource({"3, 6", "4, 24", "5, 120"})
  void everyOrderOfAFewItemsIsEquallyLikely(int n, int orders) {
    for (BiFunction<Integer, Long, long[]> shuffle : SHUFFLES) {
      Map<String, Long> counts =
          LongStream.range(0, 60_000)
              .boxed()
              .collect(
                  Collectors.groupingBy(
                      seed -> Arrays.toString(shuffle.apply(n, seed)), Collectors.counting()));
      assertThat(counts).hasSize(orders);
      assertUniform(counts.values().stream().mapToLong(Long::longValue).toArray());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {17, 256, 300})
  void eachPositionTakesEachValueEquallyOften(int n) {
    for (BiFunction<Integer, Long, long[]> shuffle : SHUFFLES) {
      long[][] counts = new long[3][n];
      for (long seed = 0; seed < 12_000; seed++) {
        long[] order = shuffle.apply(n, seed);
        counts[0][(int) order[0]]++;
        counts[1][(int) order[n / 2]]++;
        counts[2][(int) order[n - 1]]++;
      }
      Stream.of(counts).forEach(ShuffleTest::assertUniform);
    }
  }

  /** The mean of exp(-lambda * inversions / pairs) has a closed form under uniform orders. */
  @ParameterizedTest
  @ValueSource(ints = {20, 100, 257, 1000})
  void theMallowsKernelHasItsUniformMean(int n) {
    int samples = n < 1000 ? 3000 : 400;
    double rate = 5.0 / (n * (n - 1) / 2.0);
    double mean = mallowsMean(n, rate);
    double deviation = Math.sqrt((mallowsMean(n, 2 * rate) - mean * mean) / samples);
    for (BiFunction<Integer, Long, long[]> shuffle : SHUFFLES) {
      double observed =
          LongStream.range(0, samples)
              .mapToDouble(seed -> Math.exp(-rate * inversions(shuffle.apply(n, seed))))
              .average()
              .orElseThrow();
      assertThat(observed).isCloseTo(mean, within(3.29 * deviation));
    }
  }

  private static double mallowsMean(int n, double rate) {
    return IntStream.rangeClosed(1, n)
        .mapToDouble(j -> Math.expm1(-rate * j) / (j * Math.expm1(-rate)))
        .reduce(1, (a, b) -> a * b);
  }

  private static int inversions(long[] order) {
    int count = 0;
    for (int i = 0; i < order.length; i++) {
      for (int j = 0; j < i; j++) {
        count += order[j] > order[i] ? 1 : 0;
      }
    }
    return count;
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 8, 256, 257, 200_000})
  void exclusionsAreSkippedAndNothingElseChanges(int n) {
    List<Object> excluded = new ArrayList<>(Arrays.asList(null, -1L, (long) n));
    LongStream.range(0, 2L * n)
        .map(i -> i % n)
        .filter(value -> value % (n / 7 + 2) != 0)
        .forEach(excluded::add);
    Set<Object> set = new HashSet<>(excluded);
    Column drawn =
        new ShuffleSample(5, false, true)
            .run(
                Columns.of(Kind.INT, n),
                Columns.of(Kind.INT, 9),
                Columns.of(Kind.LONG, 1, List.of(excluded)));
    assertThat(drawn.elements().toList())
        .isEqualTo(
            LongStream.of(sample(n, 9))
                .boxed()
                .filter(value -> !set.contains(value))
                .limit(5)
                .toList());
  }

  @Test
  @OnGpu
  void theGpuDrawsWhatTheJvmDoes() {
    Random random = new Random(8);
    Column sizes =
        Columns.of(
            Kind.LONG,
            0,
            1,
            2,
            7,
            null,
            100,
            256,
            257,
            1000,
            1 << 20,
            (1L << 32) + 1,
            1L << 40,
            Long.MAX_VALUE,
            300);
    Supplier<Column> longs =
        () ->
            Columns.of(
                Kind.LONG,
                0,
                Columns.generate(sizes.size(), () -> Columns.random(random, Kind.LONG, 99)));
    int[] lengths = random.ints(sizes.size() - 1, 0, 900).toArray();
    Column excluded =
        Columns.of(Kind.INT, 1, Columns.rows(() -> Columns.random(random, Kind.INT, 600), lengths));
    for (int k : new int[] {0, 1, 6, 300}) {
      Gpu.assertSameAsJvm(new ShuffleSample(k, false, false), sizes, longs.get());
      Gpu.assertSameAsJvm(
          new ShuffleSample(k, true, true), sizes, longs.get(), longs.get(), excluded);
      Gpu.assertSameAsJvm(
          new SampleElements(new ShuffleSample(k, true, false)),
          excluded,
          longs.get(),
          longs.get());
    }
    Column words =
        Columns.of(
            Kind.BYTES, 1, Columns.rows(() -> Columns.random(random, Kind.BYTES, 50), lengths));
    Gpu.assertSameAsJvm(new SampleElements(new ShuffleSample(4, false, false)), words, longs.get());
    for (long n : new long[] {3000, 4097, 1L << 33, Long.MAX_VALUE}) {
      Column positions =
          Columns.of(
              Kind.INT, 0, IntStream.range(0, 3000).mapToObj(i -> i == 9 ? null : i).toList());
      Gpu.assertSameAsJvm(
          new WithConstants(
              new ShuffleIndex(), List.of(Columns.of(Kind.LONG, n), Columns.of(Kind.INT, -4))),
          positions);
      Gpu.assertSameAsJvm(new Permute(n, -4), positions);
    }
    Column three = Columns.of(Kind.INT, 3);
    assertThatThrownBy(() -> Gpu.run(new Permute(3, 1), three))
        .isInstanceOf(DeviceDeclinedException.class);
    assertThatThrownBy(() -> Gpu.run(new ShuffleIndex(), three, three, three))
        .isInstanceOf(DeviceDeclinedException.class);
  }
}
