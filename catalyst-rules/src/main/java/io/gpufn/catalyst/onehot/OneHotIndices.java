package io.gpufn.catalyst.onehot;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * Keeps one-hot values as indices until something needs them dense. A projection's dense column is
 * replaced by its index; the index rides through filters, sorts, joins and shuffles; and each use
 * of the column becomes "dense of the index", which {@link DenseShortcuts} may then cut short.
 */
public final class OneHotIndices {
  private OneHotIndices() {}

  /** A plan that outputs indices in place of some dense columns, and how to get those back. */
  private record Lifted(LogicalPlan plan, Map<ExprId, Expression> dense) {}

  public static LogicalPlan apply(LogicalPlan plan) {
    boolean hasDense =
        Trees.mayHoldOurs(plan)
            && plan.exists(node ->
                Trees.find(KernelCall.class, node.expressions()).stream()
                    .anyMatch(call -> Dense.of(call).isPresent()));
    return hasDense ? whole(plan) : plan;
  }

  /** The plan with its own output. */
  private static LogicalPlan whole(LogicalPlan plan) {
    Lifted lifted = lift(plan, false);
    if (lifted.dense.isEmpty()) {
      return lifted.plan;
    }
    List<NamedExpression> columns =
        list(plan.output()).stream()
            .map(column -> named(substitute(column, lifted.dense), column))
            .toList();
    return new Project(seq(columns), lifted.plan);
  }

  /** With {@code wanted}, the parent can take indices. */
  private static Lifted lift(LogicalPlan plan, boolean wanted) {
    boolean passesColumns =
        plan instanceof Filter
            || plan instanceof Sort
            || plan instanceof Join
            || plan instanceof Repartition
            || plan instanceof RepartitionByExpression
            || plan instanceof RebalancePartitions;
    if (!Trees.mayHoldOurs(plan)) {
      return new Lifted(plan, Map.of());
    } else if (!(passesColumns || plan instanceof Project || plan instanceof Aggregate)
        || plan.isStreaming()) {
      return new Lifted(
          plan.mapChildren(OneHotIndices::whole).mapExpressions(OneHotIndices::shorten), Map.of());
    }
    Map<ExprId, Expression> dense = new HashMap<>();
    LogicalPlan rebuilt =
        plan.mapChildren(child -> {
          Lifted lifted = lift(child, true);
          dense.putAll(lifted.dense);
          return lifted.plan;
        });
    if (rebuilt instanceof Project project) {
      return project(project, dense, wanted);
    } else if (rebuilt instanceof Aggregate aggregate) {
      return new Lifted(aggregate(aggregate, dense), Map.of());
    }
    return new Lifted(
        rebuilt.mapExpressions(expression -> shorten(substitute(expression, dense))), dense);
  }

  private static Lifted project(Project project, Map<ExprId, Expression> below, boolean wanted) {
    Map<ExprId, Expression> dense = new HashMap<>();
    List<NamedExpression> columns = new ArrayList<>();
    for (NamedExpression column : list(project.projectList())) {
      NamedExpression rewritten =
          named(shorten(substitute((Expression) column, below)), column.toAttribute());
      Optional<Dense> value =
          wanted && rewritten instanceof Alias alias ? Dense.of(alias.child()) : Optional.empty();
      if (value.isPresent()) {
        rewritten = Trees.alias(value.get().index(), column.name() + "_index");
        dense.put(column.exprId(), value.get().from(rewritten.toAttribute()));
      }
      columns.add(rewritten);
    }
    return new Lifted(new Project(seq(columns), project.child()), dense);
  }

  /** Equal indices are equal dense values, so the index is the grouping key. */
  private static LogicalPlan aggregate(Aggregate aggregate, Map<ExprId, Expression> dense) {
    List<Expression> groups =
        list(aggregate.groupingExpressions()).stream()
            .map(group -> substitute(group, dense))
            .map(group ->
                Dense.of(group).map(Dense::index).filter(Attribute.class::isInstance).orElse(group))
            .toList();
    List<NamedExpression> columns =
        list(aggregate.aggregateExpressions()).stream()
            .map(column ->
                named(shorten(substitute((Expression) column, dense)), column.toAttribute()))
            .toList();
    LogicalPlan regrouped =
        Trees.<LogicalPlan>withField(aggregate, "groupingExpressions", seq(groups));
    return Trees.withField(regrouped, "aggregateExpressions", seq(columns));
  }

  private static Expression substitute(Expression expression, Map<ExprId, Expression> dense) {
    return dense.isEmpty()
        ? expression
        : expression.transformUp(
            Scala.rule(node ->
                node instanceof Attribute column
                    ? dense.getOrDefault(column.exprId(), node)
                    : node));
  }

  private static Expression shorten(Expression node) {
    return node instanceof LongWay || !Trees.mayHoldOurs(node)
        ? node
        : DenseShortcuts.apply(node.mapChildren(OneHotIndices::shorten));
  }

  private static NamedExpression named(Expression value, Attribute as) {
    return value instanceof NamedExpression same && same.exprId().equals(as.exprId())
        ? same
        : Trees.aliasAs(value, as);
  }
}
