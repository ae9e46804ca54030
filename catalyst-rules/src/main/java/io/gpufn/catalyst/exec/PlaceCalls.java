package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.call.Precomputed;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.call.RarelyEvaluated;
import io.gpufn.catalyst.table.TableSubqueries;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/**
 * Puts an operator of ours under each operator that holds a call. It computes the call in batches,
 * on the JVM or a GPU, or else only records that the call runs row by row, and why.
 */
public final class PlaceCalls extends Rule<SparkPlan> {
  private final SparkSession session;

  public PlaceCalls(SparkSession session) {
    this.session = session;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (!Trees.mayHoldOurs(plan)) {
      return plan;
    }
    // These read the file that the scan is at, so rows must not wait in a buffer on the way there.
    boolean tracksFiles =
        plan.exists(operator ->
            Stream.<Class<?>>of(
                    InputFileName.class, InputFileBlockStart.class, InputFileBlockLength.class)
                .anyMatch(type -> !Trees.find(type, operator.expressions()).isEmpty()));
    return Trees.rewriteOurs(plan, operator -> place(operator, tracksFiles));
  }

  @SuppressWarnings("ReferenceEquality") // A plan that did not change comes back as it is.
  private SparkPlan place(SparkPlan operator, boolean tracksFiles) {

    if (operator instanceof CallsExec
        || operator.supportsColumnar()
        || operator.children().isEmpty()
        || calls(evaluated(operator)).isEmpty()) {
      return operator;
    }
    if (operator.children().size() > 1) {
      return note(operator, operator, Optional.of("it is part of a join"));
    }
    SparkPlan placed = operator;
    // Calls that feed other calls go first, each layer in an operator of its own.
    for (SparkPlan next; (next = hoistLayer(placed, tracksFiles)) != placed; ) {
      placed = next;
    }
    SparkPlan input = note(placed, placed.children().head(), Optional.empty());
    placed = placed.withNewChildren(seq(input));
    return placed.output().size() == operator.output().size()
        ? placed
        : new ProjectExec(seq(Scala.<NamedExpression>list(operator.output())), placed);
  }

  /** Moves the innermost calls that share the first one's placement into a new child. */
  private SparkPlan hoistLayer(SparkPlan operator, boolean tracksFiles) {
    SparkPlan input = operator.children().head();
    Map<Expression, Expression> replacements = new HashMap<>();
    List<Expression> hoisted = new ArrayList<>();
    List<Attribute> generated = new ArrayList<>();
    Placement chosen = null;
    List<KernelCall> candidates = new ArrayList<>(calls(evaluated(operator)));
    Collections.reverse(candidates);
    for (KernelCall call : candidates) {
      Placement placement = placement(operator, call, tracksFiles);
      boolean moves = placement.mode() != Placement.Mode.JVM_ROWS || mayBecomeJoin(operator, call);
      boolean waits = calls(call.children()).stream().anyMatch(replacements::containsKey);
      if (moves
          && !waits
          && !replacements.containsKey(call)
          && (chosen == null || chosen.equals(placement))) {
        chosen = placement;
        Attribute computed = Trees.attribute("computed", DataTypes.BooleanType, false);
        Attribute result = Trees.attribute(call.prettyName(), call.dataType(), true);
        hoisted.add(call);
        generated.addAll(List.of(computed, result));
        replacements.put(call, new Precomputed(computed, result, TableSubqueries.again(call)));
      }
    }
    if (chosen == null) {
      return operator;
    }
    SparkPlan below =
        chosen.mode() == Placement.Mode.JVM_ROWS
            ? new RowCallsExec(seq(hoisted), seq(generated), chosen, input)
            : new ColumnarToRowExec(
                new BatchCallsExec(
                    seq(hoisted),
                    seq(generated),
                    chosen,
                    RequiredCall.among(hoisted, operator),
                    source(input)));
    return operator.mapExpressions(root -> replace(root, replacements)).withNewChildren(seq(below));
  }

  private static Expression replace(Expression node, Map<Expression, Expression> replacements) {
    if (node instanceof RarelyEvaluated || !Trees.mayHoldOurs(node)) {
      return node;
    }
    Expression replacement = node instanceof KernelCall ? replacements.get(node) : null;
    return replacement != null
        ? replacement
        : node.mapChildren(child -> replace(child, replacements));
  }

  /** Records, on top of {@code input}, the calls that are left in {@code operator}. */
  private SparkPlan note(SparkPlan operator, SparkPlan input, Optional<String> obstacle) {
    Map<Placement, Set<String>> names = new LinkedHashMap<>();
    for (KernelCall call : calls(evaluated(operator))) {
      Placement placement =
          obstacle.isPresent()
              ? Placement.of(session, call, input, obstacle)
              : placement(operator, call, true);
      names.computeIfAbsent(placement, _ -> new LinkedHashSet<>()).add(call.prettyName());
    }
    SparkPlan noted = input;
    for (Map.Entry<Placement, Set<String>> entry : names.entrySet()) {
      List<Expression> labels = entry.getValue().stream().<Expression>map(Trees::literal).toList();
      noted = new RowCallsExec(seq(labels), seq(), entry.getKey(), noted);
    }
    return noted;
  }

  private Placement placement(SparkPlan operator, KernelCall call, boolean tracksFiles) {
    SparkPlan source = source(operator.children().head());
    Optional<String> obstacle = obstacle(operator, call);
    Placement placement = Placement.of(session, call, source, obstacle);
    if (placement.mode() == Placement.Mode.JVM_ROWS || !BatchCallsExec.gathers(placement, source)) {
      return placement;
    } else if (!source.schema().forall(field -> Layout.supports(field.dataType()))) {
      return new Placement(Placement.Mode.JVM_ROWS, "a column beside it cannot be batched");
    }
    return tracksFiles
        ? new Placement(Placement.Mode.JVM_ROWS, "the query reads input_file_name()")
        : placement;
  }

  /** Why the call cannot be evaluated on the operator's input, apart from the operator. */
  private static Optional<String> obstacle(SparkPlan operator, KernelCall call) {
    boolean plain =
        operator instanceof ProjectExec
            || operator instanceof FilterExec
            || operator instanceof GenerateExec;
    if (!Trees.isClosed(call)) {
      return Optional.of("it is inside a lambda");
    } else if (!call.deterministic()) {
      return Optional.of("an argument is not deterministic");
    } else if (operator instanceof BaseAggregateExec aggregate
        && calls(updates(aggregate)).contains(call)
        && !calls(aggregate.resultExpressions()).contains(call)) {
      return Optional.empty();
    }
    return plain ? Optional.empty() : Optional.of("it is part of " + operator.nodeName());
  }

  private static boolean mayBecomeJoin(SparkPlan operator, KernelCall call) {
    return ShuffledLookup.canReplace(call) && obstacle(operator, call).isEmpty();
  }

  /** The columnar operator under a conversion to rows, or else the input itself. */
  private SparkPlan source(SparkPlan input) {
    return input instanceof ColumnarToRowExec rows && !RapidsSwap.isPluginActive(session)
        ? rows.child()
        : input;
  }

  /** The expressions that the operator evaluates; a final aggregate only mentions its inputs. */
  private static Seq<Expression> evaluated(SparkPlan operator) {
    return operator instanceof BaseAggregateExec aggregate
        ? Scala.concat(
            updates(aggregate),
            seq(list(aggregate.resultExpressions()).stream().map(Expression.class::cast).toList()))
        : operator.expressions();
  }

  private static Seq<Expression> updates(BaseAggregateExec aggregate) {
    return seq(
        list(aggregate.aggregateExpressions()).stream()
            .filter(each -> each.mode() instanceof Partial$ || each.mode() instanceof Complete$)
            .toList());
  }

  /** The calls that have not been placed yet, parents first. */
  private static List<KernelCall> calls(Seq<?> expressions) {
    List<KernelCall> found = new ArrayList<>();
    for (Object each : list(expressions)) {
      Expression node = (Expression) each;
      if (node instanceof KernelCall call) {
        found.add(call);
      }
      if (!(node instanceof RarelyEvaluated) && Trees.mayHoldOurs(node)) {
        found.addAll(calls(node.children()));
      }
    }
    return found;
  }
}
