package io.gpufn.kernels.topk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.kernels.testing.Shapes;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TopKTest {
  private final Random random = new Random(13);

  private static Object bySorting(List<Object> row, int k, boolean largest) {
    if (row == null) {
      return null;
    }
    Comparator<Integer> ascending = Comparator.comparing(row::get, Columns::compare);
    return IntStream.range(0, row.size())
        .boxed()
        .filter(i -> row.get(i) != null)
        .sorted(largest ? ascending.reversed() : ascending)
        .limit(k)
        .map(i -> List.of(row.get(i), i))
        .toList();
  }

  private List<List<Object>> rows(Kind kind, int... lengths) {
    int spread = random.nextBoolean() ? 20 : 100_000;
    return Columns.rows(() -> Columns.random(random, kind, spread), lengths);
  }

  @Test
  void theExactPathEqualsASort() {
    for (Kind kind : Columns.FIXED) {
      for (int k : new int[] {1, 2, 10, 33, 300, Integer.MAX_VALUE}) {
        for (boolean largest : new boolean[] {true, false}) {
          List<List<Object>> rows = rows(kind, 0, 1, 2, 9, 34, 35, 500, 3000);
          assertThat(new TopK(k, 1, largest, true).run(Columns.of(kind, 1, rows)).toList())
              .isEqualTo(rows.stream().map(row -> bySorting(row, k, largest)).toList());
        }
      }
    }
  }

  @OnGpu
  @ParameterizedTest
  @CsvSource({
    "1, 1, true",
    "10, 0.95, true",
    "32, 1, true",
    "33, 1, true",
    "300, 0.3, true",
    "1, 0.9, false",
    "20, 0.9, false",
    "400, 0.1, false"
  })
  void theGpuSelectsWhatTheJvmDoes(int k, float recall, boolean aggregate) {
    for (Kind kind : List.of(Kind.FLOAT, Kind.LONG, k % 2 == 0 ? Kind.DOUBLE : Kind.SHORT)) {
      Column rows =
          Columns.of(
              kind, 1, rows(kind, 0, 1, 31, 33, 130, 700, kind == Kind.FLOAT ? 34_000 : 9000));
      Gpu.assertSameAsJvm(new TopK(k, recall, kind != Kind.LONG, aggregate), rows);
    }
  }

  @OnGpu
  @ParameterizedTest
  @ValueSource(ints = {1, 3, 8, 18, 30, 70, 300, 4096, Integer.MAX_VALUE})
  void theGpuSelectsFromAnyMixOfLengthsAndOrders(int k) {
    random.setSeed(k);
    List<IntToDoubleFunction> orders =
        List.of(
            _ -> random.nextGaussian() * 1e6,
            i -> i,
            _ -> Double.NEGATIVE_INFINITY,
            _ -> random.nextInt(50) == 0 ? Double.POSITIVE_INFINITY : 0,
            i -> i % 32 * 1e6 + i);
    for (int trial = 0; trial < orders.size() * Shapes.SCALE; trial++) {
      Kind kind =
          Columns.FIXED.get(random.nextInt(Shapes.SCALE == 1 ? 2 : 0, Columns.FIXED.size()));
      double nullShare = new double[] {0, 0, 0.2, 0.9995}[random.nextInt(4)];
      int[] lengths = Shapes.lengths(random, 25_000 * Shapes.SCALE);
      Gpu.assertSameAsJvm(
          new TopK(k, random.nextBoolean() ? 1 : 0.4f, random.nextBoolean(), true),
          Shapes.lists(random, kind, nullShare, orders.get(trial % orders.size()), lengths));
    }
  }

  /** Enough rows for the smaller teams, and one long enough for every level of the pyramid. */
  @OnGpu
  @ParameterizedTest
  @CsvSource({"2, 1, true", "40, 1, true", "300, 0.9, true", "5, 0.9, false"})
  void theGpuSelectsFromOneHugeRowAmongManyShort(int k, float recall, boolean aggregate) {
    int[] lengths = random.ints(4200, 0, 30).toArray();
    lengths[77] = 5000;
    lengths[2000] = 400_000 * Shapes.SCALE * Shapes.SCALE;
    Gpu.assertSameAsJvm(
        new TopK(k, recall, true, aggregate),
        Shapes.lists(random, Kind.FLOAT, k % 4 * 0.1, _ -> random.nextInt(100_000), lengths));
  }

  /** The winners of each pattern start at a random place; recall is a mean over those. */
  @ParameterizedTest
  @CsvSource({
    "32768, 32, 0.99, false",
    "131072, 100, 0.95, false",
    "131072, 256, 0.9, true",
    "131072, 1000, 0.5, true"
  })
  void recallHoldsForAnyOrder(int n, int k, float target, boolean aggregate) {
    TopK approximate = new TopK(k, target, true, aggregate);
    int bins = approximate.bins(n);
    assertThat(bins).isLessThan(n);
    Map<String, IntToDoubleFunction> patterns = new LinkedHashMap<>();
    patterns.put("random", i -> random.nextDouble());
    patterns.put("rising", i -> i);
    patterns.put("falling", i -> -i);
    patterns.put("constant", i -> 1);
    for (int period : new int[] {1024, bins, bins - 1, 4 * bins}) {
      patterns.put("period " + period, i -> (i % period) + random.nextDouble() / 2);
    }
    patterns.forEach((name, pattern) -> {
      int trials = 12;
      long found = 0;
      for (int trial = 0; trial < trials; trial++) {
        int shift = random.nextInt(n);
        double[] scores =
            IntStream.range(0, n)
                .mapToDouble(i -> pattern.applyAsDouble((i + shift) % n))
                .toArray();
        Column row =
            Column.list(1, new int[] {0, n}, null, Column.flat(Kind.DOUBLE, n, scores, null));
        Set<Object> kept = new HashSet<>(approximate.run(row).elements().child(1).toList());
        found +=
            new TopK(k, 1, true, true)
                .run(row).elements().child(1).toList().stream().filter(kept::contains).count();
      }
      assertThat((double) found / (trials * k)).as(name).isGreaterThanOrEqualTo(target);
    });
  }

  private static Column[] sizeArguments(List<String[]> vectors) {
    Function<Integer, Column> longs =
        i -> Columns.of(Kind.LONG, 0, vectors.stream().map(v -> Long.parseLong(v[i])).toList());
    Column recall =
        Columns.of(Kind.FLOAT, 0, vectors.stream().map(v -> Float.parseFloat(v[3])).toList());
    return new Column[] {longs.apply(0), longs.apply(2), recall, longs.apply(1), longs.apply(5)};
  }

  @Test
  void sizesMatchXla() throws IOException {
    for (String[] vector : Columns.vectors("topk_output_size.tsv")) {
      if (vector[6].equals("error")) {
        assertThatThrownBy(() -> new TopKSize().run(sizeArguments(List.<String[]>of(vector))))
            .isInstanceOf(InvalidInputException.class);
      } else if (Boolean.parseBoolean(vector[4])) {
        // Aggregating reduces to k, whatever the rule says; we return fewer only for want of input.
        int n = (int) Math.min(Long.parseLong(vector[0]), 1_000_000);
        Column row =
            Column.list(1, new int[] {0, n}, null, Column.flat(Kind.INT, n, new int[n], null));
        TopK topK = new TopK(Integer.parseInt(vector[2]), Float.parseFloat(vector[3]), true, true);
        assertThat(topK.run(row).length(0)).isEqualTo(Math.min(n, Integer.parseInt(vector[6])));
      } else {
        assertThat(new TopKSize().run(sizeArguments(List.<String[]>of(vector))))
            .hasToString("[[" + vector[6] + ", " + vector[7] + "]]");
      }
    }
  }

  @Test
  @OnGpu
  void sizesOnTheGpuMatchToo() throws IOException {
    Map<Boolean, List<String[]>> byError =
        Columns.vectors("topk_output_size.tsv").stream()
            .collect(Collectors.partitioningBy(vector -> vector[6].equals("error")));
    Gpu.assertSameAsJvm(new TopKSize(), sizeArguments(byError.get(false)));
    for (String[] vector : byError.get(true)) {
      assertThatThrownBy(() -> Gpu.run(new TopKSize(), sizeArguments(List.<String[]>of(vector))))
          .isInstanceOf(DeviceDeclinedException.class);
    }
  }
}
