package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;

import io.gpufn.catalyst.columnar.Batches;
import io.gpufn.catalyst.columnar.ColumnEvaluator;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.BatchTooLargeException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** The scans of one window, bound to its input. */
final class WindowScans implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<RunningValue> values;
  private final List<List<ColumnEvaluator>> arguments;
  private final Batches batches;

  /** {@code scans} are {@link ScanWindowFunction}s. */
  WindowScans(List<Expression> scans, Seq<Attribute> input) {
    values = scans.stream().map(scan -> ((ScanWindowFunction) scan).value()).toList();
    arguments =
        scans.stream()
            .map(scan ->
                list(scan.children()).stream()
                    .map(each -> new ColumnEvaluator(each, input))
                    .toList())
            .toList();
    batches = new Batches(input);
  }

  List<RunningValue> values() {
    return values;
  }

  /** One scan's arguments in a chunk, ready for the loop of {@code value}. */
  ChunkScan prepare(int scan, RunningValue value, Column rows, BitSet groupStarts) {
    ColumnarBatch batch = batches.toBatch(rows);
    List<ColumnEvaluator> inputs = arguments.get(scan);
    return new ChunkScan(
        value,
        inputs.stream().map(input -> input.evaluate(batch)).toList(),
        inputs.stream().map(ColumnEvaluator::layout).toList(),
        groupStarts);
  }

  /**
   * The states after a chunk of one group.
   *
   * @param before the states before it; empty if the group starts here
   * @param which the scans to run; the others keep their state
   */
  List<Running> after(Column rows, List<Running> before, Predicate<RunningValue> which) {
    try {
      return afterWhole(rows, before, which);
    } catch (BatchTooLargeException e) {
      int half = rows.size() / 2;
      return after(rows.slice(half, rows.size()), after(rows.slice(0, half), before, which), which);
    }
  }

  private List<Running> afterWhole(
      Column rows, List<Running> before, Predicate<RunningValue> which) {
    BitSet starts = new BitSet();
    starts.set(0, before.isEmpty());
    List<Running> states = new ArrayList<>();
    for (RunningValue value : values) {
      int scan = states.size();
      Running state = before.isEmpty() ? Running.NONE : before.get(scan);
      states.add(
          which.test(value)
              ? value.naming(() -> prepare(scan, value, rows, starts).scan(state).end())
              : state);
    }
    return states;
  }
}
