package io.gpufn.catalyst.onehot;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.LabelAt;
import io.gpufn.kernels.onehot.OneCold;
import io.gpufn.kernels.onehot.Unknown;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Answers questions about a dense one-hot value from its index. Each shortcut still evaluates the
 * index, so an unknown value is still an error; an odd case goes the long way, to get Spark's
 * answer.
 */
final class DenseShortcuts {
  private DenseShortcuts() {}

  static Expression apply(Expression node) {
    if (node.children().isEmpty() || !node.deterministic()) {
      return node;
    }
    Optional<Dense> first = Dense.of(node.children().head());
    if (first.isEmpty()) {
      return node;
    }
    Dense dense = first.get();
    if (node instanceof IsNull || node instanceof IsNotNull) {
      return node.withNewChildren(seq(dense.index()));
    } else if (node instanceof KernelCall call) {
      return decode(call, dense);
    } else if (!dense.isFlat()) {
      return nested(node, dense);
    } else if (node instanceof Size size) {
      return size.legacySizeOfNull()
          ? new Coalesce(seq(dense.width(), Trees.literal(-1)))
          : dense.width();
    } else if (node instanceof GetArrayItem item) {
      return element(
          dense, item.ordinal(), item.failOnError() ? item : Trees.nullOf(DataTypes.FloatType));
    } else if (node instanceof ElementAt item) {
      Expression fromEnd = new Add(item.right(), dense.width());
      return element(
          dense,
          new If(
              new LessThan(item.right(), Trees.literal(0)),
              fromEnd,
              new Subtract(item.right(), Trees.literal(1))),
          item);
    } else if (node instanceof EqualTo || node instanceof EqualNullSafe) {
      return Dense.of(node.children().last())
          .<Expression>map(other ->
              new And(
                  node.withNewChildren(seq(dense.index(), other.index())),
                  node.withNewChildren(seq(dense.width(), other.width()))))
          .orElse(node);
    }
    return node;
  }

  /** The outer arrays of a nested value are those of its index. */
  private static Expression nested(Expression node, Dense dense) {
    List<Expression> children = new ArrayList<>(list(node.children()));
    children.set(0, dense.index());
    if (node instanceof Size) {
      return node.withNewChildren(seq(children));
    }
    return node instanceof GetArrayItem || node instanceof ElementAt
        ? dense.from(node.withNewChildren(seq(children)))
        : node;
  }

  private static Expression element(Dense dense, Expression position, Expression outside) {
    Expression width = Trees.cast(dense.width(), DataTypes.LongType);
    Expression at = Trees.cast(position, DataTypes.LongType);
    Expression inside =
        new And(new GreaterThan(width, at), new GreaterThanOrEqual(at, Trees.literal(0L)));
    Expression hot =
        new If(
            new EqualTo(Trees.cast(dense.index(), DataTypes.LongType), at),
            Trees.literal(1f),
            Trees.literal(0f));
    return new If(inside, hot, outside instanceof Literal ? outside : new LongWay(outside));
  }

  private static Expression decode(KernelCall cold, Dense dense) {
    DataType indexType = dense.index().dataType();
    Expression visible =
        cold.with(
            Call.of(OneHotCalls.ONE_COLD, ClassIndex.VISIBLE, indexType, indexType),
            List.of(dense.index()));
    Operation operation = cold.call().operation();
    if (operation instanceof OneCold) {
      return visible;
    } else if (!operation.equals(new Chain(new OneCold(true), new LabelAt())) || !dense.isFlat()) {
      return cold;
    }
    Expression labels =
        Dense.sharingTable(cold, OneHotCalls.width(Classes.ofLabels(Unknown.ERROR)), dense.index());
    Expression spare = new Subtract(dense.width(), labels);
    Expression fits = new In(spare, seq(Trees.literal(0), Trees.literal(1)));
    Expression known =
        new If(new LessThan(visible, labels), visible, Trees.nullOf(DataTypes.IntegerType));
    Call labelAt =
        new Call(
            OneHotCalls.ONE_COLD,
            new LabelAt(),
            List.of(indexType),
            cold.dataType(),
            null,
            cold.call().jvmOnlyReason());
    return new If(fits, Dense.sharingTable(cold, labelAt, known), new LongWay(cold));
  }
}
