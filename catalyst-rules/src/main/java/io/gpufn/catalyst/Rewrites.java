package io.gpufn.catalyst;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.catalyst.exec.Placement;
import io.gpufn.catalyst.tree.Trees;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CollationKey;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.UserDefinedType;
import scala.collection.immutable.Seq;

/** When built-in SQL may be moved onto our operators. */
public final class Rewrites {
  /** Wider rows cost more to take apart into columns than our sort saves. */
  private static final int MAX_SORTED_COLUMNS = 32;

  private Rewrites() {}

  /**
   * Not beside another columnar plugin, which has operators of its own. Nor under {@code gpu}
   * without a device, where a rewrite would turn a query that works into an error.
   */
  public static boolean areOn(SparkSession session) {
    return Settings.REWRITES.get()
        && Installation.hasExtension(session)
        && !hasOtherColumnarPlugin(session)
        && (Settings.BACKEND.get() != Settings.Backend.GPU
            || Placement.missingGpu(session).isEmpty());
  }

  /** Whether evaluating an expression cannot fail, so that it does not matter on which rows. */
  public static boolean neverFails(Expression expression) {
    boolean safe =
        expression instanceof Attribute
            || expression instanceof Literal
            || expression instanceof GetStructField
            || expression instanceof UnscaledValue
            || expression instanceof KnownFloatingPointNormalized
            || expression instanceof NormalizeNaNAndZero
            || expression instanceof CollationKey
            || (expression instanceof Cast cast
                && Cast.canUpCast(cast.child().dataType(), cast.dataType()));
    return safe && expression.children().forall(Rewrites::neverFails);
  }

  public static boolean hasOtherColumnarPlugin(SparkSession session) {
    return session.sessionState().columnarRules().size()
        > (Installation.hasExtension(session) ? 1 : 0);
  }

  /** Whether equal values of a type are the same in every way, unlike 0.0 and -0.0. */
  public static boolean equalsAreIdentical(DataType type) {
    return !type.existsRecursively(part ->
        Types.isCollated(part)
            || part instanceof FloatType
            || part instanceof DoubleType
            || part instanceof UserDefinedType);
  }

  /** Whether an operator's child is a sort for its own sake only, which ours does faster. */
  public static boolean sortsFor(SparkPlan operator, Seq<Expression> groups, Seq<SortOrder> order) {
    return operator.children().head() instanceof SortExec sort
        && !sort.global()
        && sort.sortOrder().size() == groups.size() + order.size()
        && order.nonEmpty()
        && order.forall(each -> each.child() instanceof Attribute)
        // Spark tells groups apart by their bytes.
        && groups.forall(
            group -> group instanceof Attribute && equalsAreIdentical(group.dataType()))
        && sort.output().size() <= MAX_SORTED_COLUMNS
        && Layout.supports(sort.schema())
        // Moving them costs more than the sort, and Spark moves a row in one piece.
        && !sort.schema()
            .existsRecursively(type -> type instanceof ArrayType || type instanceof MapType)
        && operator
            .logicalLink()
            .exists(plan ->
                !plan.isStreaming()
                    && Trees.estimatedBytes(plan) >= Settings.MIN_REWRITE_BYTES.get());
  }
}
