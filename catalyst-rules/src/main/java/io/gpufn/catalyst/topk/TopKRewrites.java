package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.topk.SortedPrefix;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import scala.collection.immutable.Seq;

/** Puts a selection in the place of the built-in ways to get a top k. */
public final class TopKRewrites {

  /** An array gains from selection if it is this much longer than three times k. */
  private static final int MIN_SELECTED = 10;

  private TopKRewrites() {}

  public static SparkPlan apply(SparkPlan operator) {
    return switch (operator) {
      case WindowGroupLimitExec limit -> firstRows(limit);
      case ProjectExec _ -> Trees.rewriteExpressions(operator, TopKRewrites::sortedPrefix);
      default -> operator;
    };
  }

  /**
   * Spark keeps each group's first k rows by sorting all of them, before its shuffle and again
   * after it. The same rows come out of this in the same order, so its shuffle and window stay as
   * they are.
   */
  private static SparkPlan firstRows(WindowGroupLimitExec limit) {
    if (!(limit.rankLikeFunction() instanceof RowNumber)
        || !Rewrites.sortsFor(limit, limit.partitionSpec(), limit.orderSpec())) {
      return limit;
    }
    Seq<Attribute> groups = Scala.transform(limit.partitionSpec(), Attribute.class::cast);
    SparkPlan thinned =
        new ThinExec(groups, limit.orderSpec(), limit.limit(), ((SortExec) limit.child()).child());
    return new SelectBestExec(
        groups, limit.orderSpec(), limit.limit(), SelectBest.Shape.ROWS, seq(), thinned);
  }

  private static Expression sortedPrefix(Expression node) {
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
        // The array is named three times, so it must cost nothing to evaluate.
        || !Rewrites.neverFails(whole)) {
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
}
