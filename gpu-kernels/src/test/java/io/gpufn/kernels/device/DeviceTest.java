package io.gpufn.kernels.device;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Densify;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import io.gpufn.kernels.testing.Shapes;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnGpu
class DeviceTest {
  private static final Kernel DENSE = new Densify(new Classes(1000, Unknown.ERROR)).kernel(null);

  @Test
  void copiesLongerThanThePinnedBufferArriveWhole() {
    long[] values = new Random(1).longs(700_001).toArray();
    Column column = Column.flat(Kind.LONG, values.length, values, null);
    Column positions = Columns.of(Kind.INT, 700_000, null, 0, 262_144);
    Gpu.inScope(scope -> {
      DeviceColumn uploaded = DeviceColumns.upload(scope, column);
      assertThat(DeviceColumns.download(scope, uploaded).bits()).isEqualTo(values);
      DeviceColumn taken = Take.rows(scope, uploaded, DeviceColumns.upload(scope, positions));
      assertThat(DeviceColumns.download(scope, taken).toList())
          .isEqualTo(column.take(positions).toList());
      return null;
    });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 255, 2048, 5000, 70_001, 2_200_000})
  void lengthsBecomeOffsets(int rows) {
    int[] lengths = new Random(rows).ints(rows + 1, 0, 100).toArray();
    int[] expected = new int[rows + 1];
    IntStream.range(0, rows).forEach(row -> expected[row + 1] = expected[row] + lengths[row]);
    Gpu.inScope(scope -> {
      long bounds = scope.upload(Kind.INT, expected, rows + 1);
      Offsets offsets =
          Offsets.write(scope, new CudaFunction("column", "offsets_between"), rows, 1, bounds);
      assertThat(scope.read(Kind.INT, offsets.address(), rows + 1)).isEqualTo(expected);
      assertThat(offsets.total()).isEqualTo(expected[rows]);
      assertThat(offsets.longest()).isEqualTo(IntStream.of(lengths).limit(rows).max().orElse(0));
      return null;
    });
  }

  @Test
  void rangesOfAnyLengthAndAlignmentAreGathered() {
    Random random = new Random(3);
    for (int trial = 0; trial < 12 * Shapes.SCALE; trial++) {
      int multiple = trial % 4 == 0 ? 16 : 1;
      int[] lengths =
          IntStream.of(Shapes.lengths(random, 9000)).map(n -> n / multiple * multiple).toArray();
      Kind kind = Columns.FIXED.get(trial % Columns.FIXED.size());
      Column source = Shapes.lists(random, kind, trial % 3 * 0.1, i -> i, lengths);
      int[] taken = random.ints(2 * lengths.length + 40, -1, lengths.length).toArray();
      Column positions = Column.flat(Kind.INT, taken.length, taken, null);
      Column actual =
          Gpu.inScope(scope ->
              DeviceColumns.download(
                  scope,
                  Take.rows(
                      scope,
                      DeviceColumns.upload(scope, source),
                      DeviceColumns.upload(scope, positions))));
      Gpu.assertSame(actual, source.take(taken, taken.length), "trial " + trial);
    }
  }

  @Test
  void aResultOverItsBudgetIsRefusedBeforeItIsAllocated() {
    try (Device.Lease lease = Devices.get(0).lease()) {
      assertThatThrownBy(
              () -> lease.run(7999, scope -> scope.roundTrip(DENSE, Columns.of(Kind.INT, 1, 2))))
          .isInstanceOf(BatchTooLargeException.class);
      assertThat(
              lease.run(8000, scope -> scope.roundTrip(DENSE, Columns.of(Kind.INT, 1, 2))).size())
          .isEqualTo(2);
    }
  }

  @Test
  void theDeviceSurvivesRunningOutOfMemory() {
    assertThatThrownBy(() -> Gpu.inScope(scope -> scope.allocate(1L << 45)))
        .isInstanceOf(BatchTooLargeException.class);
    Gpu.assertSameAsJvm(DENSE, Columns.of(Kind.INT, 5));
  }

  @Test
  void threadsShareTheDeviceAndOneCopyOfATable() {
    KeySet set =
        KeySet.of(
            Column.flat(Kind.LONG, 50_000, new Random(2).longs(50_000).toArray(), null), null);
    Kernel contains = Lookup.CONTAINS.kernel(() -> set);
    Column keys = Column.flat(Kind.LONG, 1000, new Random(2).longs(1000).toArray(), null);
    ExecutorService threads = Executors.newFixedThreadPool(8);
    List<CompletableFuture<Column>> results =
        Columns.generate(
            16, () -> CompletableFuture.supplyAsync(() -> Gpu.run(contains, keys), threads));
    results.forEach(result -> assertThat(result.join().toList()).containsOnly((byte) 1));
    threads.shutdown();
    assertThat(Devices.heldBytes()).isBetween(50_000L * Long.BYTES, set.bytes());
    set.close();
    assertThat(Devices.heldBytes()).isZero();
  }
}
