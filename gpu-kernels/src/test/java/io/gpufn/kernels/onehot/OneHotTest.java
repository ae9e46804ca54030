package io.gpufn.kernels.onehot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.kernels.Chain;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.DeviceDeclinedException;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.kernels.testing.Shapes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OneHotTest {
  private final Random random = new Random(3);

  private static Kernel dense(int depth, Unknown unknown) {
    Classes classes = new Classes(depth, unknown);
    return new Chain(new ClassIndex(classes, false), new Densify(classes)).kernel(null);
  }

  private static Object argmax(List<Object> row) {
    if (row == null) {
      return null;
    }
    List<Object> scores = row.stream().filter(Objects::nonNull).toList();
    if (scores.stream().allMatch(x -> ((Number) x).doubleValue() == 0)
        || scores.stream().anyMatch(x -> Double.isNaN(((Number) x).doubleValue()))) {
      return null;
    }
    Object best = Collections.max(scores, Columns::compare);
    return IntStream.range(0, row.size())
        .filter(i -> row.get(i) != null && Columns.compare(row.get(i), best) == 0)
        .findFirst()
        .getAsInt();
  }

  private List<List<Object>> scores(Kind kind, int longest) {
    return Columns.rows(
        () -> Columns.random(random, kind, 1 + longest / 3), random.ints(90, 0, longest).toArray());
  }

  @Test
  void oneColdFindsTheFirstLargest() {
    for (Kind kind : Columns.FIXED) {
      for (int longest : new int[] {3, 12, 300}) {
        List<List<Object>> rows = scores(kind, longest);
        assertThat(new OneCold(false).kernel(null).run(Columns.of(kind, 1, rows)).toList())
            .isEqualTo(rows.stream().map(OneHotTest::argmax).toList());
      }
    }
  }

  @Test
  void nestedInputGainsADimension() {
    Column x = Columns.of(Kind.LONG, 1, Arrays.asList(Arrays.asList(1, null, 7), null, List.of()));
    assertThat(dense(2, Unknown.EXTRA).run(x))
        .hasToString("[[[0.0, 1.0, 0.0], null, [0.0, 0.0, 1.0]], null, []]");
    assertThat(dense(2, Unknown.ZEROS).run(x))
        .hasToString("[[[0.0, 1.0], null, [0.0, 0.0]], null, []]");
    assertThatThrownBy(() -> dense(2, Unknown.ERROR).run(x)).hasMessageContaining("[7]");
  }

  @Test
  @OnGpu
  void theGpuAnswersAsTheJvmDoes() {
    for (Kind kind : Columns.FIXED) {
      for (int longest : new int[] {3, 12, 40, 700}) {
        Gpu.assertSameAsJvm(
            new OneCold(false).kernel(null), Columns.of(kind, 1, scores(kind, longest)));
      }
    }
    Column nested =
        Columns.of(Kind.LONG, 2, Arrays.asList(scores(Kind.LONG, 30), null, scores(Kind.LONG, 4)));
    Gpu.assertSameAsJvm(new OneCold(false).kernel(null), nested);
    Gpu.assertSameAsJvm(dense(3, Unknown.ZEROS), nested);
    Gpu.assertSameAsJvm(dense(3, Unknown.EXTRA), nested);
    Gpu.assertSameAsJvm(new ClassIndex(new Classes(3, Unknown.ZEROS), true).kernel(null), nested);
  }

  @Test
  @OnGpu
  void labelsGoThereAndBackOnTheGpu() {
    Column labels = Columns.of(Kind.BYTES, "oak", "", "elm");
    Vocabulary vocabulary = new Vocabulary(labels, labels);
    Classes classes = Classes.ofLabels(Unknown.EXTRA);
    Operation encode = new Chain(new ClassIndex(classes, false), new Densify(classes));
    Kernel both =
        new Chain(encode, new Chain(new OneCold(true), new LabelAt())).kernel(() -> vocabulary);
    Column x = Columns.of(Kind.BYTES, "elm", "fir", null, "", "oak");
    assertThat(Gpu.run(both, x).toList()).containsExactly("elm", null, null, "", "oak");
    Gpu.assertSameAsJvm(both, x);
  }

  @Test
  @OnGpu
  void theGpuLeavesBadValuesToTheJvm() {
    assertThatThrownBy(() -> Gpu.run(dense(3, Unknown.ERROR), Columns.of(Kind.INT, 1, 3)))
        .isInstanceOf(DeviceDeclinedException.class);
    Column tooMany =
        Columns.of(Kind.INT, 2, List.of(List.of(List.of(0)), List.of(List.of(1, 2), List.of(3))));
    Kernel wide = dense(Limits.MAX_DENSE_DEPTH / 2, Unknown.ERROR);
    assertThatThrownBy(() -> Gpu.run(wide, tooMany)).isInstanceOf(DeviceDeclinedException.class);
    assertThatThrownBy(() -> wide.run(tooMany)).hasMessageContaining("at most 134217728 bytes");
  }

  @Test
  @OnGpu
  void theGpuDecodesAnyMixOfLengths() {
    for (int trial = 0; trial < 12 * Shapes.SCALE; trial++) {
      Kind kind = Columns.FIXED.get(trial % Columns.FIXED.size());
      int[] lengths = Shapes.lengths(random, 40_000 * Shapes.SCALE);
      int rarity = 1 << random.nextInt(14);
      IntToDoubleFunction score = _ -> random.nextInt(rarity) == 0 ? random.nextInt(-99, 99) : 0;
      Gpu.assertSameAsJvm(
          new OneCold(false).kernel(null),
          Shapes.lists(random, kind, trial % 5 * 0.2, score, lengths));
    }
  }
}
