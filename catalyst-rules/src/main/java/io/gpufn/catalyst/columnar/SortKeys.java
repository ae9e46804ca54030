package io.gpufn.catalyst.columnar;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.lut.KeyType;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import scala.collection.immutable.Seq;

/**
 * Spark's sort orders as a {@link RowOrder}. Keys that a radix sort cannot read as they are, and a
 * row's place in the input if that breaks ties, become extra fields after the row's own.
 */
public record SortKeys(RowOrder order, List<Encoded> encoded, boolean byArrival)
    implements Serializable {
  /** Leaves room for 2^23 partitions. */
  private static final int ROW_BITS = 40;

  /** A field whose values sort by their {@link KeyType#toBytes}. */
  public record Encoded(int field, KeyType type) implements Serializable {}

  /** Each order is by an attribute of {@code input}. */
  public static SortKeys of(Seq<Attribute> input, List<SortOrder> orders, boolean byArrival) {
    List<Encoded> encoded = new ArrayList<>();
    List<RowOrder.Key> keys = new ArrayList<>();
    for (SortOrder each : orders) {
      int field = Trees.ordinal(each.child(), input);
      KeyType type = new KeyType(each.dataType());
      if (type.sortNeedsEncoding()) {
        encoded.add(new Encoded(field, type));
        field = input.size() + encoded.size() - 1;
      }
      keys.add(
          new RowOrder.Key(field, !each.isAscending(), each.nullOrdering() instanceof NullsFirst$));
    }
    if (byArrival) {
      keys.add(RowOrder.Key.ascending(input.size() + encoded.size()));
    }
    return new SortKeys(new RowOrder(keys), encoded, byArrival);
  }

  public static SortOrder order(Expression key, boolean ascending, boolean nullsFirst) {
    return new SortOrder(
        key,
        ascending ? Ascending$.MODULE$ : Descending$.MODULE$,
        nullsFirst ? NullsFirst$.MODULE$ : NullsLast$.MODULE$,
        seq());
  }

  /** The groups ascending, then the order within each. */
  public static List<SortOrder> groupsThen(
      Seq<? extends Expression> groups, Seq<SortOrder> within) {
    return Stream.concat(
            list(groups).stream().map(group -> order(group, true, true)), list(within).stream())
        .toList();
  }

  /** Adds the extra fields to rows that start at {@code position} of an input partition. */
  public Column extend(Column rows, int partition, long position) {
    List<Column> fields = new ArrayList<>(rows.fields());
    encoded.forEach(key -> fields.add(key.type.toBytes(rows.child(key.field))));
    if (byArrival) {
      long first = ((long) partition << ROW_BITS) + position;
      long[] places = new long[rows.size()];
      for (int row = 0; row < places.length; row++) {
        places[row] = first + row;
      }
      fields.add(Column.flat(Kind.LONG, places.length, places, null));
    }
    return Column.rows(rows.size(), fields);
  }

  /** All rows of an input partition, extended. */
  public scala.collection.Iterator<Column> extend(
      scala.collection.Iterator<Column> batches, int partition) {
    AtomicLong position = new AtomicLong();
    return batches.map(rows -> extend(rows, partition, position.getAndAdd(rows.size())));
  }
}
