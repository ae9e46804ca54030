package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.columnar.Block;
import io.gpufn.catalyst.columnar.BlockExchangeExec;
import io.gpufn.catalyst.columnar.ColumnSorter;
import io.gpufn.catalyst.columnar.Held;
import io.gpufn.catalyst.columnar.Route;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.BatchTooLargeException;
import io.gpufn.kernels.sort.RowOrder;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_COL$;
import scala.collection.immutable.Seq;

/**
 * Spreads the scan of a whole table over many tasks, in three exchanges. The first holds the rows
 * while their keys are sampled, the second cuts them into ranges, and the third holds each range,
 * sorted, while it is summarized. A task then chains the summaries before its range, and scans it.
 */
final class SpreadScan {
  private SpreadScan() {}

  /** The exchanges over the input. Its place in the input breaks a row's ties, in every attempt. */
  static SparkPlan exchanges(
      Seq<SortOrder> order,
      Seq<Expression> scans,
      int ranges,
      SparkPlan input,
      Seq<Attribute> columns) {
    SortKeys keys = SortKeys.of(columns, list(order), true);
    SparkPlan sampled = Held.exchange(new Sampled(keys, ranges), input);
    // With this origin, adaptive execution may join neighbouring ranges, and nothing else.
    SparkPlan cut =
        new BlockExchangeExec(
            new Cut(keys), new UnknownPartitioning(ranges), REPARTITION_BY_COL$.MODULE$, sampled);
    return Held.exchange(
        new Summarized(keys, list(scans).stream().map(scan -> Trees.bind(scan, columns)).toList()),
        cut);
  }

  private record Sampled(SortKeys keys, int ranges) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      Batches batches = new Batches(input.output());
      RDD<Column> rows = Rdds.orderSensitive(batches.rowsOf(input));
      int tasks = rows.getNumPartitions();
      return Rdds.mapPartitions(
          rows,
          Block.class,
          (task, all) -> {
            KeySample sample =
                new KeySample(
                    keys.extend(batches.noRows(), 0, 0), keys.order(), ranges, task, tasks);
            int columns = batches.noRows().childCount();
            scala.collection.Iterator<Column> sampled =
                keys.extend(all, task)
                    .map(batch -> {
                      sample.add(batch);
                      return batch.firstFields(columns);
                    });
            return Held.send(task, sampled, sample::finish);
          });
    }

    @Override
    public String toString() {
      return "held, with a sample of the keys";
    }
  }

  /** Its blocks carry the extra fields of {@link SortKeys}. */
  private record Cut(SortKeys keys) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      Held<KeySample.Drawn> held = new Held<>(input);
      int ranges = partitioning.numPartitions();
      return held.read(
          Block.class,
          senders ->
              Block.route(
                  senders.flatMap(sender -> keys.extend(held.rows(sender), sender)),
                  ranges,
                  KeySample.bounds(held.notes(), keys.order(), ranges)::rangesOf));
    }

    @Override
    public String toString() {
      return "by range";
    }
  }

  private record Summarized(SortKeys keys, List<Expression> bound) implements Route {
    @Override
    public RDD<Block> blocks(SparkPlan input, Partitioning partitioning) {
      WindowScans scans = new WindowScans(bound, input.output());
      int columns = input.output().size();
      return Rdds.mapPartitions(
          new Batches(input.output()).rowsOf(input),
          Block.class,
          (range, rows) -> {
            Summaries summaries = new Summaries(scans);
            scala.collection.Iterator<Column> sorted =
                ColumnSorter.sort(rows, keys.order())
                    .map(chunk -> {
                      summaries.add(scans, chunk);
                      return chunk.firstFields(columns);
                    });
            return Held.send(range, sorted, () -> summaries);
          });
    }

    @Override
    public String toString() {
      return "held, sorted, with a summary";
    }
  }

  /** A {@link Summary} of one range for each scan. */
  private static final class Summaries implements Serializable {
    private static final long serialVersionUID = 1;

    private final List<Summary> each;
    private boolean isEmpty = true;
    private boolean failed;

    Summaries(WindowScans scans) {
      each = scans.values().stream().map(Summary::new).toList();
    }

    void add(WindowScans scans, Column chunk) {
      isEmpty = false;
      try {
        for (int scan = 0; scan < each.size() && !failed; scan++) {
          each.get(scan).add(scans.prepare(scan, each.get(scan).value(), chunk, new BitSet()));
        }
      } catch (InvalidInputException | ArithmeticException | BatchTooLargeException e) {
        // The loop meets it again, unless a LIMIT ends the query before.
        failed = true;
      }
    }

    /** The states after the range; empty if only the loop itself can tell. */
    Optional<List<Running>> after(List<Running> before) {
      if (isEmpty || failed) {
        return isEmpty ? Optional.of(before) : Optional.empty();
      }
      List<Running> states =
          IntStream.range(0, each.size())
              .mapToObj(scan -> each.get(scan).after(before.isEmpty() ? null : before.get(scan)))
              .flatMap(Optional::stream)
              .toList();
      return Optional.of(states).filter(all -> all.size() == each.size());
    }
  }

  /** The scanned rows, given the last of the {@link #exchanges}. */
  static RDD<Column> scan(SparkPlan exchanges, WindowScans scans) {
    Held<Summaries> held = new Held<>(exchanges);
    int columns = exchanges.output().size();
    RowOrder sortedAlready = new RowOrder(List.of());
    return held.read(
        Column.class,
        ranges ->
            ranges.flatMap(range -> {
              List<Running> entering = entering(held, range, scans);
              return Rdds.iterator(
                  new PartitionScan(scans, sortedAlready, 0, columns, held.rows(range), entering)
                      ::next);
            }));
  }

  private static List<Running> entering(Held<Summaries> held, int range, WindowScans scans) {
    List<Summaries> summaries = held.notes();
    List<Running> states = List.of();
    for (int earlier = 0; earlier < range; earlier++) {
      Optional<List<Running>> chained = summaries.get(earlier).after(states);
      if (chained.isPresent()) {
        states = chained.get();
        continue;
      }
      for (scala.collection.Iterator<Column> chunks = held.rows(earlier); chunks.hasNext(); ) {
        states = scans.after(chunks.next(), states, _ -> true);
      }
    }
    return states;
  }
}
