package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.column.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.jspecify.annotations.Nullable;

/** An argument that a table is built from: a constant array or map, or an uncorrelated subquery. */
public final class TableArgument {
  private final Expression written;
  private final LogicalPlan rows;
  private final boolean constant;

  private TableArgument(Expression written, LogicalPlan rows, boolean constant) {
    this.written = written;
    this.rows = rows;
    this.constant = constant;
  }

  /** Whether the argument is a subquery, rather than a value. */
  public static boolean isSubquery(Expression argument) {
    return LambdaSubqueries.unveil(argument) instanceof ScalarSubquery;
  }

  /**
   * Reads the argument. A value counts as one row of one column.
   *
   * @param wanted what the argument should be, for errors
   */
  public static TableArgument of(Arguments arguments, String name, String wanted) {
    Expression written = arguments.get(name);
    if (LambdaSubqueries.unveil(written) instanceof ScalarSubquery subquery) {
      if (subquery.isCorrelated()) {
        throw arguments.invalid("The subquery in `" + name + "` must not refer to the outer query");
      }
      return new TableArgument(written, subquery.plan(), false);
    }
    if (!written.references().isEmpty()
        || !written.deterministic()
        || !Trees.isClosed(written)
        || written.containsAnyPattern(
            seq(TreePattern.OUTER_REFERENCE(), TreePattern.AGGREGATE_EXPRESSION()))) {
      throw arguments.notConstant(name, wanted);
    }
    // These have their values only once the query is optimized or runs.
    boolean known =
        !plain(written)
            .containsAnyPattern(
                seq(
                    TreePattern.CURRENT_LIKE(),
                    TreePattern.PLAN_EXPRESSION(),
                    TreePattern.VARIABLE_REFERENCE(),
                    TreePattern.WITH_EXPRESSION()));
    LogicalPlan oneRow = Trees.project(seq(Trees.alias(written, name)), new OneRowRelation());
    return new TableArgument(written, oneRow, known);
  }

  public boolean isSubquery() {
    return isSubquery(written);
  }

  /** The columns that {@link #attach} can read. */
  public List<Attribute> columns() {
    return list(rows.output());
  }

  /** A value's expression, or a subquery's first column: what decides its collation. */
  public Expression first() {
    return isSubquery() ? columns().get(0) : written;
  }

  /** The same argument with other rows, which depend on the old ones only. */
  public TableArgument transform(UnaryOperator<LogicalPlan> change) {
    return new TableArgument(written, change.apply(rows), false);
  }

  /** The children and the call with which it finds its table. */
  public record Attached(@Nullable SharedTable table, Optional<Expression> id) {
    public KernelCall call(Call call, Expression argument) {
      return table == null
          ? KernelCall.of(call, argument, id.orElseThrow())
          : KernelCall.of(call.withTable(table), argument);
    }
  }

  /** Gives {@code recipe} these expressions of {@link #columns}, for each row. */
  public Attached attach(TableRecipe recipe, List<Expression> inputs) {
    List<Alias> named = inputs.stream().map(input -> Trees.alias(input, "input")).toList();
    Project projected = Trees.project(seq(named), rows);
    if (constant) {
      List<Column> columns =
          TableRecipe.columns(projected.output(), new InternalRow[] {evaluate(inputs)});
      Serializable source = new Serializable[] {recipe, new ArrayList<>(columns)};
      return new Attached(SharedTable.ofConstant(recipe.build(columns), source), Optional.empty());
    }
    Expression id = BuildTable.subquery(recipe, projected);
    return new Attached(null, Optional.of(LambdaSubqueries.veilLike(written, id)));
  }

  private InternalRow evaluate(List<Expression> inputs) {

    InternalRow value =
        new GenericInternalRow(
            new Object[] {plain(written).freshCopyIfContainsStatefulExpression().eval(null)});
    return new GenericInternalRow(
        inputs.stream().map(input -> Trees.bind(input, rows.output()).eval(value)).toArray());
  }

  private static Expression plain(Expression node) {
    return node instanceof RuntimeReplaceable replaceable
        ? plain(replaceable.replacement())
        : node.mapChildren(TableArgument::plain);
  }
}
