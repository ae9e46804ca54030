package io.gpufn.kernels.lut;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.testing.Columns;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LookupTest {
  private static final int[] SIZES = {0, 1, 2, 3, 4, 5, 9, 100, 3000};

  /** A set, with values that are a function of the key, and keys to probe it with. */
  private record Case(Kind kind, List<Object> members, List<Object> probes, int shards) {
    static Stream<Case> all() {
      Random random = new Random(7);
      return Stream.concat(Columns.FIXED.stream(), Stream.of(Kind.BYTES))
          .flatMap(kind ->
              IntStream.of(SIZES)
                  .mapToObj(size -> {
                    Supplier<Object> key = () -> Columns.random(random, kind, 2 * size + 2);
                    return new Case(
                        kind,
                        Columns.generate(size, key),
                        Columns.generate(700, key),
                        1 << random.nextInt(4));
                  }));
    }

    static Object canonical(Object key) {
      return key instanceof Double || key instanceof Float
          ? (Object) (((Number) key).doubleValue() + 0.0)
          : key;
    }

    static String value(Object key) {
      return key == null || canonical(key).hashCode() % 5 == 0 ? null : "v" + canonical(key);
    }

    Kernel kernel(Lookup lookup) {
      Column keys = Columns.of(kind, 0, members);
      Column values =
          lookup == Lookup.GET
              ? Columns.of(Kind.BYTES, 0, members.stream().map(Case::value).toList())
              : null;
      List<Shard> built =
          Entries.of(keys, values, 11).split(shards).stream().map(ShardBuilder::build).toList();
      KeySet set = KeySet.of(built, keys.nulls() != null, 11);
      return lookup.kernel(() -> set);
    }

    Column keys() {
      return Columns.of(kind, 0, probes);
    }
  }

  @Test
  void answersAsAListWould() {
    Case.all()
        .forEach(each -> {
          Set<Object> members =
              each.members.stream().map(Case::canonical).collect(Collectors.toSet());
          List<Object> found = each.kernel(Lookup.CONTAINS).run(each.keys()).toList();
          List<Object> values = each.kernel(Lookup.GET).run(each.keys()).toList();
          for (int row = 0; row < found.size(); row++) {
            Object key = Case.canonical(each.probes.get(row));
            boolean hit = key != null && members.contains(key);
            boolean unknown = !hit && !members.isEmpty() && (key == null || members.contains(null));
            assertThat(found.get(row)).isEqualTo(unknown ? null : (Object) (byte) (hit ? 1 : 0));
            assertThat(values.get(row)).isEqualTo(hit ? Case.value(key) : null);
          }
        });
  }

  @Test
  @OnGpu
  void theGpuAnswersAsTheJvmDoes() {
    Case.all()
        .forEach(each -> {
          Gpu.assertSameAsJvm(each.kernel(Lookup.CONTAINS), each.keys());
          Gpu.assertSameAsJvm(each.kernel(Lookup.GET), each.keys());
        });
  }

  private static Column longs(LongStream keys) {
    long[] all = keys.toArray();
    return Column.flat(Kind.LONG, all.length, all, null);
  }

  @Test
  void anyKeysTakeAtMostThirteenBytesEach() {
    int n = 200_000;
    int buckets = (int) (n / 3.2) + 1;
    // The last are keys that all start in the first 1/64 of the first attempt's buckets.
    for (LongStream keys :
        List.of(
            new Random(1).longs(n),
            LongStream.range(0, n),
            LongStream.range(0, n).map(i -> i << 40),
            LongStream.range(0, n).map(i -> Hashing.mix(i % 5000)),
            LongStream.iterate(0, i -> i + 1000)
                .filter(key -> Shard.firstBucket(Hashing.mix(key), buckets) < buckets / 64)
                .limit(n))) {
      Column column = longs(keys);
      KeySet set = KeySet.of(column, null);
      assertThat(set.size()).isEqualTo(LongStream.of(column.bits()).distinct().count());
      assertThat(set.bytes()).isLessThanOrEqualTo(13 * set.size());
      assertThat(LongStream.of(column.bits()).allMatch(set::contains)).isTrue();
    }
  }

  @Test
  void closeIntegersBecomeABitmap() {
    KeySet set =
        KeySet.of(longs(LongStream.range(0, 100_000).map(i -> Long.MAX_VALUE - 3 * i)), null);
    assertThat(set).isInstanceOf(Bitmap.class);
    assertThat(LongStream.of(Long.MAX_VALUE, Long.MAX_VALUE - 299_997).allMatch(set::contains))
        .isTrue();
    assertThat(
            LongStream.of(Long.MAX_VALUE - 1, Long.MAX_VALUE - 300_000, Long.MIN_VALUE, -1, 0)
                .anyMatch(set::contains))
        .isFalse();
  }

  @Test
  void aKeyMayRepeatOnlyWithTheSameValue() {
    Column keys = Columns.of(Kind.BYTES, "a", "b", "a");
    assertThat(KeySet.of(keys, Columns.of(Kind.INT, 1, 2, 1)).size()).isEqualTo(2);
    assertThatThrownBy(() -> KeySet.of(keys, Columns.of(Kind.INT, 1, 2, null)))
        .isInstanceOf(ConflictingValuesException.class);
  }

  /** Two strings whose hashes are equal: the second word undoes the first one's difference. */
  private static KeySet setOfCollidingStrings(List<byte[]> strings) {
    ColumnBuilder keys = new ColumnBuilder(Kind.BYTES, 0);
    for (long first = 1; first <= 3; first++) {
      long x = fold(5 + 16) ^ first;
      byte[] bytes =
          ByteBuffer.allocate(16)
              .order(ByteOrder.LITTLE_ENDIAN)
              .putLong(first)
              .putLong(fold(x))
              .array();
      strings.add(bytes);
      if (first < 3) {
        keys.appendBytes(bytes, 0, 16);
      }
    }
    assertThat(strings.stream().map(bytes -> Hashing.bytes(bytes, 0, 16, 5)).distinct()).hasSize(1);
    return KeySet.of(List.of(ShardBuilder.build(Entries.of(keys.build(), null, 5))), false, 5);
  }

  private static long fold(long x) {
    return (x * Hashing.GOLDEN) ^ Math.multiplyHigh(x, Hashing.GOLDEN);
  }

  private static void assertNoFalseHit(BiFunction<Kernel, Column, Column> run) {
    List<byte[]> strings = new ArrayList<>();
    KeySet set = setOfCollidingStrings(strings);
    ColumnBuilder probes = new ColumnBuilder(Kind.BYTES, 0);
    strings.forEach(bytes -> probes.appendBytes(bytes, 0, 16));
    assertThat(run.apply(Lookup.CONTAINS.kernel(() -> set), probes.build()).bits())
        .containsExactly(1, 1, 0);
  }

  @Test
  void equalHashesAreNotEqualKeys() {
    assertNoFalseHit(Kernel::run);
  }

  @Test
  @OnGpu
  void equalHashesAreNotEqualKeysOnTheGpu() {
    assertNoFalseHit(Gpu::run);
  }

  /** One real shard stands in every place, so the table has 2^33 slots in a megabyte of memory. */
  @Test
  void slotsPastTwoToThe32AreAddressed() {
    Column keys = longs(new Random(3).longs(110_000));
    Shard shard = ShardBuilder.build(Entries.of(keys, keys, 0));
    CuckooTable table =
        new CuckooTable(Collections.nCopies(CuckooTable.MAX_SHARDS, shard), false, 0);
    assertThat((long) shard.words.length * CuckooTable.MAX_SHARDS).isGreaterThan(1L << 33);
    assertThat(table.size()).isGreaterThan(1L << 32);
    assertThat(table.get(keys).toList()).isEqualTo(keys.toList());
    assertThat(new Random(4).longs(10_000).anyMatch(table::contains)).isFalse();
  }
}
