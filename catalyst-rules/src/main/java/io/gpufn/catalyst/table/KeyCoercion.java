package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.tree.Trees;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.AnsiTypeCoercion;
import org.apache.spark.sql.catalyst.analysis.CollationTypeCoercion;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Finds the type in which keys and members are compared: the one that IN would choose. */
public final class KeyCoercion {
  private KeyCoercion() {}

  /** The common type of a key and a member. */
  public static DataType commonType(Arguments arguments, Expression key, Expression member) {
    Expression collated = CollationTypeCoercion.apply(new In(key, seq(member)));
    Seq<DataType> types =
        seq(list(collated.children()).stream().map(Expression::dataType).toList());
    Option<DataType> common =
        SQLConf.get().ansiEnabled()
            ? AnsiTypeCoercion.findWiderCommonType(types)
            : TypeCoercion.findWiderCommonType(types);
    if (common.isEmpty() && DataType.equalsStructurally(types.head(), types.last(), true)) {
      common = Option.apply(types.head().asNullable());
    }
    String function = "`" + arguments.function() + "`";
    if (common.isEmpty()) {
      String both = "[\"" + key.dataType().sql() + "\", \"" + member.dataType().sql() + "\"]";
      throw arguments.mismatch(
          "DATA_DIFF_TYPES", Map.of("functionName", function, "dataType", both));
    }
    DataType type = common.get();
    if (!RowOrdering.isOrderable(type) || !Layout.supports(type)) {
      throw arguments.mismatch(
          "INVALID_ORDERING_TYPE",
          Map.of("functionName", function, "dataType", "\"" + type.sql() + "\""));
    }
    return type;
  }

  /** The value with its innermost {@code levels} deep in {@code type}. Integers need no cast. */
  public static Expression convert(Expression value, int levels, DataType type) {
    boolean integers =
        type instanceof IntegralType && Types.innermost(value.dataType()) instanceof IntegralType;
    return integers ? value : Trees.cast(value, Types.nested(type, levels));
  }

  /** An expression with the type and the collation strength of an array's innermost elements. */
  public static Expression innermost(Expression value) {
    return value.dataType() instanceof ArrayType ? innermost(element(value)) : value;
  }

  public static Expression element(Expression array) {
    return new GetArrayItem(array, Trees.literal(0), false);
  }
}
