package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.table.BuildTableExec;
import io.gpufn.catalyst.tree.AsColumns;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.topk.SortedPrefix;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/** Moves the {@code approx_topk} aggregate, and built-in ways to get a top k, onto selection. */
public final class TopKRewrites {

  /** An array gains from selection if it is this much longer than three times k. */
  private static final int MIN_SELECTED = 10;

  private TopKRewrites() {}

  public static LogicalPlan apply(SparkSession session, LogicalPlan plan) {
    LogicalPlan result =
        Trees.rewriteOurs(
            plan,
            node -> node instanceof Aggregate aggregate ? AggregateRewrite.apply(aggregate) : node);
    result =
        Trees.rewrite(
            result,
            TreePattern.WINDOW(),
            node -> node instanceof Filter filter ? rowNumberFilter(session, filter) : node);
    // Neither function has a pattern bit of its own; the constant k has this one.
    return Trees.rewrite(
        result,
        TreePattern.LITERAL(),
        node ->
            node instanceof Project
                ? Trees.rewriteExpressions(node, expression -> sortedPrefix(session, expression))
                : node);
  }

  private static LogicalPlan rowNumberFilter(SparkSession session, Filter filter) {
    if (!(filter.child() instanceof Window window)
        || window.partitionSpec().isEmpty()
        || window.isStreaming()
        || window.hint().isDefined()
        || window.windowExpressions().size() != 1
        || !(window.windowExpressions().head() instanceof Alias number
            && number.child() instanceof WindowExpression call
            && call.windowFunction() instanceof RowNumber)) {
      return filter;
    }
    Attribute rank = number.toAttribute();
    OptionalInt k =
        Trees.conjuncts(filter.condition()).stream().flatMapToInt(term -> limit(term, rank)).min();
    LogicalPlan input =
        window.child() instanceof WindowGroupLimit limit ? limit.child() : window.child();
    if (k.isEmpty()
        || k.getAsInt() < 1
        || !Layout.supports(input.schema())
        || BuildTableExec.estimatedBytes(input) < Rewrites.MIN_BYTES
        || !Rewrites.areOn(session)) {
      return filter;
    }
    AsColumns keys = new AsColumns();
    List<Attribute> groups = list(window.partitionSpec()).stream().map(keys::of).toList();
    List<SortOrder> order =
        list(window.orderSpec()).stream()
            .map(each ->
                (SortOrder)
                    each.withNewChildren(
                        Scala.concat(seq(keys.of(each.child())), each.sameOrderExpressions())))
            .toList();
    LogicalPlan ranked =
        new SelectBest(
            seq(groups),
            seq(order),
            k.getAsInt(),
            SelectBest.Shape.RANKED,
            seq(rank),
            keys.over(input));
    return new Filter(filter.condition(), Trees.project(window.output(), ranked));
  }

  /** The highest rank that a term lets through, if it says. */
  private static IntStream limit(Expression term, Attribute rank) {
    if (!(term instanceof BinaryComparison comparison)) {
      return IntStream.empty();
    }
    boolean rankFirst = comparison.left().semanticEquals(rank);
    if (!(rankFirst || comparison.right().semanticEquals(rank))
        || !((rankFirst ? comparison.right() : comparison.left()) instanceof Literal bound
            && bound.value() instanceof Integer k)) {
      return IntStream.empty();
    } else if (term instanceof EqualTo
        || (rankFirst ? term instanceof LessThanOrEqual : term instanceof GreaterThanOrEqual)) {
      return IntStream.of(k);
    }
    return (rankFirst ? term instanceof LessThan : term instanceof GreaterThan)
        ? IntStream.of(Math.max(k, 1) - 1)
        : IntStream.empty();
  }

  private static Expression sortedPrefix(SparkSession session, Expression node) {
    if (!(node instanceof Slice slice
        && slice.x() instanceof SortArray sorted
        && slice.start().equals(Trees.literal(1))
        && slice.length() instanceof Literal length
        && length.value() instanceof Integer k
        && sorted.ascendingOrder() instanceof Literal direction
        && direction.value() instanceof Boolean ascending
        && sorted.dataType() instanceof ArrayType array)) {
      return node;
    }
    // There Spark's generated code, alone, puts -0.0 before 0.0.
    boolean ordersZeros =
        ascending
            && !array.containsNull()
            && (array.elementType() instanceof FloatType
                || array.elementType() instanceof DoubleType);
    Expression whole = sorted.base();
    if (k < 1
        || ordersZeros
        || !Types.isFixedWidth(array.elementType())
        || !whole.deterministic()
        || whole.exists(TopKRewrites::isPrefix)
        || !Rewrites.areOn(session)) {
      return node;
    }
    Call call =
        new Call(
            "sorted_prefix",
            new SortedPrefix(k, ascending),
            List.of(array),
            array,
            null,
            "it stands in for built-in SQL");
    Expression prefix = new KernelCall(call, seq(whole));
    // Spark sorts what is left: a short array, or the k selected from a long one.
    Expression isLong =
        new GreaterThan(
            new Size(whole, false),
            Trees.literal((int) Math.min(Integer.MAX_VALUE, MIN_SELECTED + 3L * k)));
    Expression narrowed =
        new If(isLong, whole.nullable() ? prefix : new KnownNotNull(prefix), whole);
    return new Slice(
        new SortArray(narrowed, sorted.ascendingOrder()), slice.start(), slice.length());
  }

  private static boolean isPrefix(Expression node) {
    return node instanceof KernelCall call && call.call().operation() instanceof SortedPrefix;
  }
}
