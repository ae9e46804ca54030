package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.table.CharPadding;
import io.gpufn.catalyst.table.KeyCoercion;
import io.gpufn.catalyst.table.TableArgument;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.udf.BuiltTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** {@code in_static_lut} and {@code static_lut_get}. */
public final class LookupFunctions {
  public static final SqlFunction IN_STATIC_LUT =
      new SqlFunction(
          LookupCalls.CONTAINS,
          List.of("key", "set"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(key, set) - Returns what `key IN (...)` would with the set written out as a list,
                by one probe of a table that is built once.
              """,
              """
              * key - a value of any type that IN takes.
              * set - a constant array, or an uncorrelated subquery of one column.
              """,
              """
              > SELECT _FUNC_(127, array(37, 127, 666));
               true
              > SELECT _FUNC_(5, (SELECT id FROM range(5)));
               false
              > SELECT _FUNC_(15, array(10, 20, NULL));
               NULL
              """),
          arguments -> build(arguments, "set", false));

  public static final SqlFunction STATIC_LUT_GET =
      new SqlFunction(
          LookupCalls.GET,
          List.of("key", "pairs"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(key, pairs) - Returns the key's value, or NULL if it has none.
              """,
              """
              * key - a value of any type that IN takes.
              * pairs - a constant map, or an uncorrelated subquery of two columns. A key with two
                  different values is an error.
              """,
              """
              > SELECT _FUNC_('LHR', map('LHR', 'London', 'CDG', 'Paris'));
               London
              > SELECT _FUNC_(3, (SELECT id, id * id FROM range(10)));
               9
              """),
          arguments -> build(arguments, "pairs", true));

  private LookupFunctions() {}

  private static Expression build(Arguments arguments, String name, boolean withValues) {
    if (arguments.get(name) instanceof BuiltTableLiteral literal) {
      return probeBuilt(arguments, literal.table(), withValues);
    }
    String wanted = withValues ? "MAP" : "ARRAY";
    TableArgument source = TableArgument.of(arguments, name, wanted);
    List<Expression> inputs = new ArrayList<>(source.columns());
    Expression member = source.first();
    if (source.isSubquery()) {
      if (!withValues
          && inputs.size() > 1
          && arguments.get("key").dataType() instanceof StructType key
          && key.size() == inputs.size()) {
        // As in (a, b) IN (SELECT a, b ...), fields match by position.
        List<Expression> fields = new ArrayList<>();
        for (int i = 0; i < key.size(); i++) {
          fields.addAll(List.of(Trees.literal(key.apply(i).name()), inputs.get(i)));
        }
        member = new CreateNamedStruct(seq(fields));
        inputs = new ArrayList<>(List.of(member));
      }
      if (inputs.size() != (withValues ? 2 : 1)) {
        throw arguments.invalid(
            "The subquery in `%s` must return %s, but returns %d"
                .formatted(name, withValues ? "two columns" : "one column", inputs.size()));
      }
    } else if (withValues
        ? member.dataType() instanceof MapType
        : member.dataType() instanceof ArrayType) {
      Expression value = inputs.get(0);
      inputs = withValues ? Arrays.asList(new MapKeys(value), new MapValues(value)) : inputs;
      member = KeyCoercion.element(withValues ? new MapKeys(member) : member);
    } else {
      throw arguments.wrongType(name, wanted);
    }
    int levels = source.isSubquery() ? 0 : 1;
    DataType type = KeyCoercion.commonType(arguments, arguments.get("key"), member);
    CharPadding padding = new CharPadding(arguments.get("key"));
    Expression key = padding.strip(KeyCoercion.convert(arguments.get("key"), 0, type));
    inputs.set(0, padding.strip(Trees.cast(inputs.get(0), Types.nested(type, levels))));
    DataType valueType = null;
    if (withValues) {
      valueType = (levels == 0 ? inputs.get(1) : KeyCoercion.element(inputs.get(1))).dataType();
      if (!Layout.supports(valueType)) {
        throw arguments.invalid("A table cannot hold values of type " + valueType.sql());
      }
    }
    return source
        .attach(new KeySetRecipe(type, levels == 1), inputs)
        .call(call(key, valueType), key);
  }

  private static Expression probeBuilt(Arguments arguments, BuiltTable table, boolean withValues) {
    if (withValues && table.valueType().isEmpty()) {
      throw arguments.invalid("The StaticLut has no values; build it from two columns");
    }
    DataType stored = table.keyType();
    DataType type =
        KeyCoercion.commonType(
            arguments, arguments.get("key"), Trees.attribute("key", stored, true));
    if (!DataType.equalsStructurally(type, stored, true)
        && !(type instanceof IntegralType && stored instanceof IntegralType)) {
      throw arguments.invalid(
          "The StaticLut holds %s keys, but they would be compared as %s; cast the key, or build it from that type"
              .formatted(stored.sql(), type.sql()));
    }
    Expression key = KeyCoercion.convert(arguments.get("key"), 0, type);
    Call call = call(key, withValues ? table.valueType().get() : null).withTable(table.table());
    Expression found = KernelCall.of(call, key);
    Expression unpadded = new CharPadding(arguments.get("key")).strip(key);
    if (unpadded.equals(key)) {
      return found;
    }
    // The members were stored as they came, with a CHAR column's padding or without.
    Expression foundUnpadded = KernelCall.of(call, unpadded);
    return withValues ? new Coalesce(seq(found, foundUnpadded)) : new Or(found, foundUnpadded);
  }

  private static Call call(Expression key, @Nullable DataType valueType) {
    return valueType == null
        ? LookupCalls.contains(key.dataType())
        : LookupCalls.get(key.dataType(), valueType);
  }
}
