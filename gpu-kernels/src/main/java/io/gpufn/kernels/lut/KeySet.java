package io.gpufn.kernels.lut;

import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The set on the right of SQL's IN, in whichever form probes fastest. */
public abstract sealed class KeySet extends Table permits Bitmap, CuckooTable {
  private static final long serialVersionUID = 1;

  private final long size;
  private final boolean hasNull;
  private final Column bounds;

  KeySet(List<Shard> shards, boolean hasNull) {
    this.size = shards.stream().mapToLong(shard -> shard.size).sum();
    this.hasNull = hasNull;
    this.bounds = Shard.bounds(ColumnBuilder.concat(shards.stream().map(s -> s.bounds).toList()));
  }

  /**
   * Joins shards into a table.
   *
   * @param shards a power of two of them, in the order of {@link Entries#split}
   * @param seed the one that the entries were made with
   */
  public static KeySet of(List<Shard> shards, boolean hasNull, long seed) {
    CuckooTable table = new CuckooTable(shards, hasNull, seed);
    return Bitmap.suits(table) ? new Bitmap(shards, hasNull) : table;
  }

  /** Builds a table in this thread. With {@code values} it is a {@link CuckooTable}. */
  public static KeySet of(Column keys, @Nullable Column values) {
    long seed = ThreadLocalRandom.current().nextLong();
    Shard shard = ShardBuilder.build(Entries.of(keys, values, seed));
    return of(List.of(shard), keys.nulls() != null, seed);
  }

  /** The number of distinct keys other than NULL. */
  public final long size() {
    return size;
  }

  public final boolean hasNull() {
    return hasNull;
  }

  /** Whether the set has no member, not even NULL. Then IN is false even for a NULL key. */
  public final boolean isEmpty() {
    return size == 0 && !hasNull;
  }

  /** The least and the greatest key, as order keys or bytes; no rows if there is no key. */
  public final Column bounds() {
    return bounds;
  }

  /** Whether a fixed-width key, given as its order key, is a member. */
  public abstract boolean contains(long word);

  /** Sets {@code found[row]} to 1 for each key that is a member. A NULL key may set it too. */
  abstract void probe(Column keys, byte[] found);

  /** Writes IN's three-valued answer for each key. */
  abstract void probe(DeviceScope scope, DeviceColumn keys, DeviceColumn answers);
}
