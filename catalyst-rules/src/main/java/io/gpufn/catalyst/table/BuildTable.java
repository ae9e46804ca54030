package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Trees;
import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.Seq;

/** Builds and broadcasts a table from its child's rows, and returns one row: the table's id. */
public final class BuildTable extends UnaryLogicalPlan {
  private final TableRecipe recipe;
  private final Seq<Attribute> inputs;
  private final Attribute id;

  public BuildTable(TableRecipe recipe, Seq<Attribute> inputs, Attribute id, LogicalPlan child) {
    super(child);
    this.recipe = recipe;
    this.inputs = inputs;
    this.id = id;
  }

  /** The subquery that gives the id of the table built from {@code rows}. */
  public static ScalarSubquery subquery(TableRecipe recipe, LogicalPlan rows) {
    return Trees.scalarSubquery(of(recipe, rows));
  }

  public static BuildTable of(TableRecipe recipe, LogicalPlan rows) {
    return new BuildTable(
        recipe, rows.output(), Trees.attribute("table", DataTypes.LongType, false), rows);
  }

  @Override
  public List<Object> fields() {
    return List.of(recipe, inputs, id, child);
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new BuildTable(recipe, inputs, id, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return seq(id);
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public Option<Object> maxRows() {
    return Option.apply(1L);
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    return new BuildTableExec(recipe, id, plannedChild, new BuildTableExec.Source(child));
  }
}
