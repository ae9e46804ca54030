package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.call.Precomputed;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.UnarySparkPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.ExplainUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Passes its child's rows on with two more columns per call: whether the call was computed here,
 * and its result. {@link Precomputed} reads them.
 */
abstract class CallsExec extends UnarySparkPlan {
  private static final long serialVersionUID = 1;

  final Seq<Expression> calls;
  final Seq<Attribute> generated;
  final Placement placement;
  private @Nullable CallMetrics counts;

  CallsExec(Seq<Expression> calls, Seq<Attribute> generated, Placement placement, SparkPlan child) {
    super(child);
    this.calls = calls;
    this.generated = generated;
    this.placement = placement;
  }

  /** The calls that have generated columns. */
  final List<KernelCall> kernelCalls() {
    return generated.isEmpty()
        ? List.of()
        : list(calls).stream().map(KernelCall.class::cast).toList();
  }

  /** Whether a lookup's table turned out too large to broadcast. */
  final boolean needsJoin() {
    // A union in generated code asks for its branches' input before it has prepared them.
    prepare();
    waitForSubqueries();
    return kernelCalls().stream().anyMatch(ShuffledLookup::isNeeded);
  }

  /** Made on first use: executors copy plans too, and have no context to make metrics in. */
  final synchronized CallMetrics counts() {
    if (counts == null) {
      counts =
          placement.mayUseGpu()
              ? CallMetrics.forGpu(sparkContext())
              : CallMetrics.forRows(sparkContext());
    }
    return counts;
  }

  @Override
  public final scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return counts().all();
  }

  @Override
  public List<Object> fields() {
    return List.of(calls, generated, placement, child);
  }

  @Override
  public final Seq<Attribute> output() {
    return Scala.concat(child.output(), generated);
  }

  @Override
  public final AttributeSet producedAttributes() {
    return AttributeSet.apply(seq(Scala.<Expression>list(generated)));
  }

  @Override
  public final Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public final Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public final scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(calls, placement).iterator();
  }

  @Override
  public final String verboseStringWithOperatorId() {
    return "%s\n%s\nCalls: %s\nPlacement: %s\n"
        .formatted(
            formattedNodeName(),
            ExplainUtils.generateFieldString("Input", child.output()),
            calls.mkString(", "),
            placement);
  }
}
