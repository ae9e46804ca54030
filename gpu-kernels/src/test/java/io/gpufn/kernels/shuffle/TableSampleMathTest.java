package io.gpufn.kernels.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.Hashing;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The two steps of an unkeyed table sample, against the distributions that they must have. */
class TableSampleMathTest {
  private static final int TRIALS = 20_000;

  @ParameterizedTest
  @CsvSource({"0", "1", "7", "1000000", "5000000000000", "9223372036854775807"})
  void sharesAddUpAndFitTheirParts(long k) {
    long[] starts = {0, 0, 3, 1_000_003, 1_000_003, 9_000_000_000_000L, 9_000_000_000_001L};
    long total = 0;
    for (int part = 0; part + 1 < starts.length; part++) {
      long share = Hypergeometric.share(starts, part, k, 5);
      assertThat(share).isBetween(0L, starts[part + 1] - starts[part]);
      total += share;
    }
    assertThat(total).isEqualTo(Math.min(k, starts[starts.length - 1]));
  }

  @ParameterizedTest
  @CsvSource({"2, 10, 3", "300, 1000, 900", "1000000, 50000000, 20000"})
  void aShareHasTheHypergeometricMeanAndVariance(long size, long all, long k) {
    long[] starts = {0, (all - size) / 2, (all + size) / 2, all};
    double[] shares =
        IntStream.range(0, TRIALS)
            .mapToDouble(seed -> Hypergeometric.share(starts, 1, k, seed))
            .toArray();
    double p = (double) size / all;
    double variance = k * p * (1 - p) * (all - k) / (all - 1);
    assertThat(DoubleStream.of(shares).average().orElseThrow())
        .isCloseTo(k * p, Assertions.within(4 * Math.sqrt(variance / TRIALS)));
    assertThat(
            DoubleStream.of(shares)
                .map(share -> Math.pow(share - k * p, 2))
                .average()
                .orElseThrow())
        .isCloseTo(variance, Assertions.withinPercentage(5));
  }

  @ParameterizedTest
  @CsvSource({"2", "3", "9223372036854775807"})
  void everyPairOfRowsIsAsLikely(long capacity) {
    Map<Set<Long>, Integer> counts = new HashMap<>();
    for (int seed = 0; seed < TRIALS; seed++) {
      Reservoir reservoir = new Reservoir(capacity, Hashing.mix(seed));
      long[] kept = LongStream.range(0, 7).filter(reservoir::keeps).toArray();
      Set<Long> chosen = new HashSet<>();
      reservoir.choose(2, 7, kept.length, index -> chosen.add(kept[(int) index]), () -> {});
      assertThat(chosen).hasSize(2);
      counts.merge(chosen, 1, Integer::sum);
    }
    double expected = TRIALS / 21.0;
    assertThat(counts).hasSize(21);
    // Chi-square with 20 degrees of freedom, at the 0.001 level.
    assertThat(
            counts.values().stream()
                .mapToDouble(count -> Math.pow(count - expected, 2) / expected)
                .sum())
        .isLessThan(45.3);
  }
}
