package io.gpufn.kernels.lut;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.testing.Gpu;
import io.gpufn.kernels.testing.OnGpu;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * A real table with as many keys as -Dgpufn.test.keys says. Past 2^32, say 4400000000, it needs a
 * 64 GB heap and a GPU with 100 GB; by default it is small, to keep the test itself working.
 */
@OnGpu
class HugeTableTest {
  private static final int SHARDS = 4096;

  /** Undoes {@link Hashing#mix}, so that each shard's keys can be made without the others'. */
  private static long unmix(long x) {
    x = (x ^ (x >>> 31) ^ (x >>> 62)) * 0x319642B2D24D8EC3L;
    x = (x ^ (x >>> 27) ^ (x >>> 54)) * 0x96DE1B173F119089L;
    return x ^ (x >>> 30) ^ (x >>> 60);
  }

  private static long key(int shard, long index) {
    return unmix((long) shard << 48 | (index * Hashing.GOLDEN & ((1L << 48) - 1)));
  }

  private static Column column(LongStream keys) {
    long[] all = keys.toArray();
    return Column.flat(Kind.LONG, all.length, all, null);
  }

  @Test
  void everyShardAnswers() {
    long perShard = Long.getLong("gpufn.test.keys", 400_000) / SHARDS + 1;
    List<Shard> shards =
        IntStream.range(0, SHARDS)
            .parallel()
            .mapToObj(shard ->
                ShardBuilder.build(
                    Entries.of(
                        column(LongStream.range(0, perShard).map(i -> key(shard, i))), null, 0)))
            .toList();
    KeySet set = KeySet.of(shards, false, 0);
    assertThat(set.size()).isEqualTo(perShard * SHARDS);

    // In each shard, the last eight members and the next eight keys.
    Column probes =
        column(
            LongStream.range(0, 16L * SHARDS).map(i -> key((int) (i / 16), perShard - 8 + i % 16)));
    long[] expected = LongStream.range(0, probes.size()).map(i -> i % 16 < 8 ? 1 : 0).toArray();
    Kernel contains = Lookup.CONTAINS.kernel(() -> set);
    assertThat(contains.run(probes).bits()).isEqualTo(expected);
    assertThat(Gpu.run(contains, probes).bits()).isEqualTo(expected);
  }
}
