package io.gpufn.catalyst.onehot;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Densify;
import io.gpufn.kernels.onehot.Unknown;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A dense one-hot value, seen as the index that it is made from.
 *
 * @param call the call that builds the dense value, which knows the classes' table
 */
record Dense(KernelCall call, Classes classes, Expression index) {
  /** Takes a call apart, if it is a dense {@code one_hot}. */
  static Optional<Dense> of(Expression node) {
    if (!(node instanceof KernelCall call)) {
      return Optional.empty();
    }
    Expression x = call.arguments().get(0);
    if (call.call().operation() instanceof Densify densify) {
      return Optional.of(new Dense(call, densify.classes(), x));
    } else if (call.call().operation() instanceof Chain chain
        && chain.second() instanceof Densify densify) {
      Expression index =
          sharingTable(call, OneHotCalls.index(x.dataType(), densify.classes(), false), x);
      return Optional.of(new Dense(call, densify.classes(), index));
    }
    return Optional.empty();
  }

  /** A call with the same table as {@code owner}. */
  static Expression sharingTable(KernelCall owner, Call call, Expression argument) {
    SharedTable table = owner.call().table();
    return owner.with(
        table == null ? call : call.withTable(table),
        Stream.concat(Stream.of(argument), owner.tableId().stream()).toList());
  }

  boolean isFlat() {
    return !(index.dataType() instanceof ArrayType);
  }

  /** The dense value of another expression of the index. */
  Expression from(Expression otherIndex) {
    return sharingTable(call, OneHotCalls.densify(otherIndex.dataType(), classes), otherIndex);
  }

  /** The length of a flat value; NULL if it is NULL. */
  Expression width() {
    if (classes.hasLabels()) {
      return sharingTable(call, OneHotCalls.width(classes), index);
    }
    int width = classes.depth() + (classes.unknown() == Unknown.EXTRA ? 1 : 0);
    return new If(new IsNull(index), Trees.nullOf(DataTypes.IntegerType), Trees.literal(width));
  }
}
