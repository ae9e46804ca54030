package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.catalyst.tree.Scans;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import scala.Option;

/**
 * Moves the {@code approx_topk} aggregate onto {@link SelectBest}. Spark's object aggregation would
 * sort the whole input once it has seen 128 groups, so any other aggregates of the query get a pass
 * of their own and are joined back.
 */
public final class AggregateRewrite {
  /** Below this much input, sorting it takes no longer than a second pass and a join. */
  private static final long MIN_JOINED_BYTES = 1 << 20;

  private final Aggregate aggregate;
  private final TopKAggregate topK;
  private final List<Expression> groups;

  /** The columns that stand for the groups and the aggregates, by canonical expression. */
  private final Map<Expression, Attribute> results = new HashMap<>();

  private AggregateRewrite(Aggregate aggregate, TopKAggregate topK) {
    this.aggregate = aggregate;
    this.topK = topK;
    groups = list(aggregate.groupingExpressions());
  }

  public static LogicalPlan apply(LogicalPlan plan) {
    return Trees.rewriteOurs(
        plan, node -> node instanceof Aggregate aggregate ? replace(aggregate) : node);
  }

  private static LogicalPlan replace(Aggregate written) {
    Aggregate aggregate =
        (Aggregate) Trees.<LogicalPlan>rewriteExpressions(written, AggregateRewrite::withoutFilter);
    List<AggregateExpression> calls =
        Trees.find(AggregateExpression.class, aggregate.expressions());
    Optional<AggregateExpression> first =
        calls.stream().filter(AggregateRewrite::isPlainTopK).findFirst();
    if (first.isEmpty()
        || aggregate.isStreaming()
        || !aggregate.groupingExpressions().forall(group -> Layout.supports(group.dataType()))) {
      return aggregate;
    }
    TopKAggregate topK = (TopKAggregate) first.get().aggregateFunction();
    Map<Boolean, List<AggregateExpression>> same =
        calls.stream()
            .collect(
                Collectors.partitioningBy(
                    call -> isPlainTopK(call) && call.aggregateFunction().semanticEquals(topK)));
    List<AggregateExpression> others = same.getOrDefault(false, List.of());
    return others.isEmpty() || canJoin(aggregate)
        ? new AggregateRewrite(aggregate, topK).rewrite(same.getOrDefault(true, List.of()), others)
        : aggregate;
  }

  /** NULL scores are skipped, so a FILTER clause can make its rows' arguments NULL instead. */
  private static Expression withoutFilter(Expression node) {
    if (!(node instanceof AggregateExpression call
        && isPlainTopK(call)
        && call.filter().isDefined())) {
      return node;
    }
    Expression filter = call.filter().get();
    Expression masked =
        call.aggregateFunction().mapChildren(x -> new If(filter, x, Trees.nullOf(x.dataType())));
    return new AggregateExpression(
        (TopKAggregate) masked, call.mode(), false, Option.empty(), call.resultId());
  }

  private static boolean isPlainTopK(AggregateExpression call) {
    return call.aggregateFunction() instanceof TopKAggregate && !call.isDistinct();
  }

  /** Whether two passes are cheap, see the same rows, and give groups that a join can match. */
  private static boolean canJoin(Aggregate aggregate) {
    return aggregate.groupingExpressions().nonEmpty()
        && aggregate
            .groupingExpressions()
            .forall(group ->
                RowOrdering.isOrderable(group.dataType())
                    && !group.dataType().existsRecursively(Types::isCollated))
        && aggregate.deterministic()
        && !aggregate.groupingExpressions().exists(Scans::callsUserCode)
        && Scans.filesOf(aggregate.child())
            .filter(files -> files.location() instanceof PartitioningAwareFileIndex)
            .isPresent()
        && Trees.estimatedBytes(aggregate.child()) >= MIN_JOINED_BYTES;
  }

  private LogicalPlan rewrite(List<AggregateExpression> calls, List<AggregateExpression> others) {
    LogicalPlan selected = select();
    List<Attribute> columns = list(selected.output());
    for (int i = 0; i < groups.size(); i++) {
      results.put(groups.get(i).canonicalized(), columns.get(i));
    }
    calls.forEach(call -> results.put(call.canonicalized(), columns.get(groups.size())));
    LogicalPlan input = others.isEmpty() ? selected : joinOthers(selected, others);
    List<NamedExpression> output = new ArrayList<>();
    for (NamedExpression column : list(aggregate.aggregateExpressions())) {
      Expression value = overResults((Expression) column);
      output.add(value instanceof Alias alias ? alias : Trees.aliasAs(value, column.toAttribute()));
    }
    return new Project(seq(output), input);
  }

  private Expression overResults(Expression node) {
    Attribute result = node instanceof Alias ? null : results.get(node.canonicalized());
    return result != null ? result : node.mapChildren(this::overResults);
  }

  /** Each group, then its best rows. */
  private LogicalPlan select() {
    List<Alias> columns =
        Stream.concat(
                groups.stream().map(NormalizeFloatingNumbers$.MODULE$::normalize),
                list(topK.children()).stream())
            .map(AggregateRewrite::named)
            .toList();
    List<Attribute> named = columns.stream().map(Alias::toAttribute).toList();
    return SelectBest.of(
        seq(named.subList(0, groups.size())),
        seq(topK.order(named.get(groups.size()), named.get(groups.size() + 1))),
        topK.k(),
        SelectBest.Shape.ARRAYS,
        seq(Trees.attribute("best", topK.dataType(), false)),
        Trees.project(seq(columns), aggregate.child()));
  }

  private LogicalPlan joinOthers(LogicalPlan selected, List<AggregateExpression> others) {
    List<NamedExpression> columns = new ArrayList<>();
    List<Expression> sameGroup = new ArrayList<>();
    for (Expression group : groups) {
      Alias key = named(group);
      sameGroup.add(new EqualNullSafe(selected.output().apply(columns.size()), key.toAttribute()));
      columns.add(key);
    }
    for (AggregateExpression call : others) {
      results.computeIfAbsent(
          call.canonicalized(),
          _ -> {
            columns.add(named(call));
            return columns.getLast().toAttribute();
          });
    }
    AttributeSet read = Trees.aggregate(seq(groups), seq(columns), aggregate.child()).references();
    Aggregate rest =
        Trees.aggregate(seq(groups), seq(columns), Trees.project(read.toSeq(), aggregate.child()));
    return new Join(
        selected,
        replace(rest),
        Inner$.MODULE$,
        Option.apply(Trees.allOf(sameGroup)),
        JoinHint.NONE());
  }

  private static Alias named(Expression value) {
    return Trees.alias(value, value instanceof Attribute column ? column.name() : "_c");
  }
}
