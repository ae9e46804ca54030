package io.gpufn.catalyst.onehot;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Types;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.table.KeyCoercion;
import io.gpufn.catalyst.table.TableArgument;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ArrayDistinct;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/** An argument that lists labels: an array, or a subquery of labels or of one array. */
final class Labels {
  private final String function;
  private final String name;
  private final TableArgument source;

  Labels(Arguments arguments, String name) {
    this.function = arguments.function();
    this.name = name;
    TableArgument given = TableArgument.of(arguments, name, "ARRAY");
    if (given.columns().size() != 1) {
      throw arguments.invalid("The subquery in `" + name + "` must return one column");
    }
    boolean array = given.first().dataType() instanceof ArrayType;
    if (!array && !given.isSubquery()) {
      throw arguments.wrongType(name, "ARRAY");
    }
    source = array ? given : given.transform(Labels::sortedDistinct);
  }

  private static LogicalPlan sortedDistinct(LogicalPlan rows) {
    // Spark's hash aggregation drops repeats faster than collect_set does, and in parallel.
    Attribute label = rows.output().head();
    Alias labels =
        Trees.alias(new SortArray(new CollectList(label).toAggregateExpression()), "labels");
    LogicalPlan distinct = Trees.aggregate(seq(label), seq(label), rows);
    return Trees.aggregate(seq(), seq(labels), distinct);
  }

  /** The aggregate, of built-in parts that the RAPIDS Accelerator can run too. */
  static Expression distinctAscending(Expression x) {
    if (x.dataType().existsRecursively(Types::isCollated)) {
      // collect_set refuses collated strings.
      return new SortArray(new CollectList(x).toAggregateExpression(true, Option.empty()));
    }
    // A set may keep several NaNs, which array_distinct merges.
    Expression set =
        new CollectSet(NormalizeFloatingNumbers$.MODULE$.normalize(x)).toAggregateExpression();
    return new SortArray(new ArrayDistinct(set));
  }

  /** An expression of the labels' type. */
  Expression example() {
    return KeyCoercion.element(source.first());
  }

  /** Builds the vocabulary, whose labels are looked up as {@code keyType}. */
  TableArgument.Attached attach(DataType keyType, UnaryOperator<Expression> normalize) {
    Expression labels =
        normalize.apply(Trees.cast(source.columns().get(0), Types.nested(keyType, 1)));
    return source.attach(new Recipe(function, name, keyType), List.of(labels));
  }

  record Recipe(String function, String argument, DataType type) implements TableRecipe {
    @Override
    public Table build(List<Column> columns) {
      Column arrays = columns.get(0);
      if (arrays.size() != 1 || arrays.isNull(0)) {
        throw Errors.invalidValue(
            function, "`" + argument + "` must be exactly one array, and not NULL");
      }
      return OneHotCalls.vocabulary(function, argument, type, arrays.elements());
    }

    @Override
    public String toString() {
      return "labels of " + type.sql();
    }
  }
}
