package io.gpufn.kernels.lut;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.column.Kind;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Non-NULL keys with their values, on their way into a table.
 *
 * <p>Each key has a 64-bit word. For a fixed-width key the word is its order key, and says
 * everything; for bytes it is a seeded hash, and the bytes are kept beside it.
 *
 * @param words a LONG column
 * @param keys the bytes, if the keys are bytes
 */
public record Entries(Column words, @Nullable Column keys, @Nullable Column values)
    implements Serializable {

  /** The rows whose key is not NULL. */
  public static Entries of(Column keys, @Nullable Column values, long seed) {
    Column words = Column.flat(Kind.LONG, keys.size(), words(keys, seed), null);
    Entries all = new Entries(words, keys.kind() == Kind.BYTES ? keys : null, values);
    if (keys.nulls() == null) {
      return all;
    }
    int[] rows = IntStream.range(0, keys.size()).filter(row -> !keys.isNull(row)).toArray();
    return all.take(rows, rows.length);
  }

  /** The word of each key, NULL or not. */
  public static long[] words(Column keys, long seed) {
    if (keys.kind() != Kind.BYTES) {
      return keys.orderKeys();
    }
    long[] words = new long[keys.size()];
    for (int row = 0; row < words.length; row++) {
      words[row] = Hashing.bytes((byte[]) keys.data(), keys.start(row), keys.end(row), seed);
    }
    return words;
  }

  /** The parts, of which there is at least one, end to end. */
  public static Entries concat(List<Entries> parts) {
    Entries first = parts.get(0);
    return new Entries(
        concat(parts, Entries::words),
        first.keys == null ? null : concat(parts, Entries::keys),
        first.values == null ? null : concat(parts, Entries::values));
  }

  private static Column concat(List<Entries> parts, Function<Entries, @Nullable Column> column) {
    return ColumnBuilder.concat(parts.stream().map(column).toList());
  }

  public int size() {
    return words.size();
  }

  public long bytes() {
    return words.bytes()
        + (keys == null ? 0 : keys.bytes())
        + (values == null ? 0 : values.bytes());
  }

  /** The shard of each key, among a power of two of them. NULL keys go to the first. */
  public static int[] shardsOf(Column keys, long seed, int shards) {
    long[] words = words(keys, seed);
    int[] parts = new int[keys.size()];
    Arrays.setAll(
        parts, row -> keys.isNull(row) ? 0 : CuckooTable.shardOf(Hashing.mix(words[row]), shards));
    return parts;
  }

  /** The entries of each of {@code shards} shards, a power of two. */
  public List<Entries> split(int shards) {
    int[] parts = shardsOf(words, 0, shards);
    List<Column> fields = Stream.of(words, keys, values).filter(Objects::nonNull).toList();
    return Column.rows(size(), fields).split(parts, shards).stream()
        .map(part ->
            new Entries(
                part.child(0),
                keys == null ? null : part.child(1),
                values == null ? null : part.child(fields.size() - 1)))
        .toList();
  }

  Entries take(int[] rows, int count) {
    return new Entries(
        words.take(rows, count),
        keys == null ? null : keys.take(rows, count),
        values == null ? null : values.take(rows, count));
  }

  /** The keys in a form that {@link Column#compare} orders as Spark orders the keys. */
  Column comparableKeys() {
    return keys == null ? words : keys;
  }

  boolean sameKey(int entry, int other) {
    return hasKey(entry, comparableKeys(), other);
  }

  /** Whether an entry's key is the non-NULL {@code column[row]}. */
  public boolean hasKey(int entry, Column column, int row) {
    return comparableKeys().compare(entry, column, row) == 0;
  }
}
