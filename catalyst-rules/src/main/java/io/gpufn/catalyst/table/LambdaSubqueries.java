package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.DelegatingExpression;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.rules.UnknownRuleId$;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.catalyst.trees.TreePatternBits;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Lets a table's subquery stand inside a lambda.
 *
 * <p>Spark refuses subqueries there because correlated ones go wrong; ours are never correlated. So
 * the subquery is resolved outside the higher-order function, put back behind a veil that the check
 * does not see through, and unveiled when analysis is over.
 */
public final class LambdaSubqueries {
  private LambdaSubqueries() {}

  /** Moves out the subqueries that are direct arguments of these functions. Runs first. */
  public static Rule<LogicalPlan> hoisting(Set<String> functions) {
    return rule(
        tree ->
            tree.containsPattern(TreePattern.LAMBDA_FUNCTION())
                && tree.containsPattern(TreePattern.SCALAR_SUBQUERY()),
        root -> hoist(root, functions));
  }

  /** Puts the subqueries back once they are resolved. */
  public static Rule<LogicalPlan> restoring() {
    return rule(
        Trees::mayHoldOurs, root -> root.transformUp(Scala.rule(LambdaSubqueries::restore)));
  }

  /** Runs last. */
  public static Rule<LogicalPlan> unveiling() {
    return rule(Trees::mayHoldOurs, root -> root.transformUp(Scala.rule(LambdaSubqueries::unveil)));
  }

  private static Rule<LogicalPlan> rule(
      Predicate<TreePatternBits> applies, UnaryOperator<Expression> rewrite) {
    return Scala.asRule(plan ->
        plan.resolveOperatorsUpWithPruning(
            applies::test,
            UnknownRuleId$.MODULE$,
            Scala.rule(operator -> operator.mapExpressions(rewrite::apply))));
  }

  private static Expression hoist(Expression node, Set<String> functions) {
    if (node instanceof Marker) {
      return node;
    } else if (!node.children().exists(child -> child instanceof LambdaFunction)) {
      return node.mapChildren(child -> hoist(child, functions));
    }
    List<Expression> hoisted = new ArrayList<>();
    Expression body =
        node.transformUp(
            Scala.rule(inner ->
                inner instanceof UnresolvedFunction call
                        && functions.contains(
                            call.nameParts().mkString(".").toLowerCase(Locale.ROOT))
                    ? call.mapChildren(argument -> placeholder(argument, hoisted))
                    : inner));
    hoisted.add(body);
    return hoisted.size() == 1 ? node : new Marker(Role.HOISTED, 0, seq(hoisted));
  }

  private static Expression placeholder(Expression argument, List<Expression> hoisted) {
    if (argument instanceof NamedArgumentExpression) {
      return argument.mapChildren(value -> placeholder(value, hoisted));
    } else if (!(argument instanceof ScalarSubquery)) {
      return argument;
    }
    hoisted.add(argument);
    return new Marker(Role.PLACEHOLDER, hoisted.size() - 1, seq());
  }

  private static Expression restore(Expression node) {
    if (!(node instanceof Marker marker) || marker.role != Role.HOISTED) {
      return node;
    }
    List<Expression> subqueries = list(marker.parts).subList(0, marker.parts.size() - 1);
    if (!subqueries.stream().allMatch(Expression::resolved)) {
      return node;
    }
    return marker
        .parts
        .last()
        .transformUp(
            Scala.rule(inner ->
                inner instanceof Marker placeholder && placeholder.role == Role.PLACEHOLDER
                    ? new Marker(Role.VEIL, 0, seq(subqueries.get(placeholder.index)))
                    : inner));
  }

  static Expression unveil(Expression node) {
    return node instanceof Marker marker && marker.role == Role.VEIL ? marker.parts.head() : node;
  }

  /** The subquery, veiled if {@code original} is. */
  static Expression veilLike(Expression original, Expression subquery) {
    return original instanceof Marker ? new Marker(Role.VEIL, 0, seq(subquery)) : subquery;
  }

  enum Role {
    /** Holds the subqueries, then the higher-order function. */
    HOISTED,
    PLACEHOLDER,
    VEIL
  }

  /** Exists only during analysis. */
  public static final class Marker extends DelegatingExpression {
    private static final long serialVersionUID = 1;

    private final Role role;
    private final int index;
    private final Seq<Expression> parts;

    public Marker(Role role, int index, Seq<Expression> parts) {
      this.role = role;
      this.index = index;
      this.parts = parts;
    }

    @Override
    public List<Object> fields() {
      return List.of(role, index, parts);
    }

    @Override
    protected Expression delegate() {
      return parts.last();
    }

    @Override
    public boolean resolved() {
      return role == Role.VEIL;
    }

    @Override
    public Seq<Expression> children() {
      return role == Role.VEIL ? seq() : parts;
    }

    @Override
    public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
      return new Marker(role, index, children);
    }

    @Override
    public String sql() {
      return "scalarsubquery()";
    }
  }
}
