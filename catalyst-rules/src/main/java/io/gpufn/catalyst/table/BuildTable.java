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
import scala.Option;
import scala.collection.immutable.Seq;

/** Builds and broadcasts a table from its child's rows, and returns one row: the table's id. */
public final class BuildTable extends UnaryLogicalPlan {
  private final TableRecipe recipe;
  private final Seq<Attribute> inputs;
  private final Attribute id;

  /** Whether the table may outlive the query, for others that read the same cache. */
  private final boolean isShared;

  public BuildTable(
      TableRecipe recipe,
      Seq<Attribute> inputs,
      Attribute id,
      boolean isShared,
      LogicalPlan child) {
    super(child);
    this.recipe = recipe;
    this.inputs = inputs;
    this.id = id;
    this.isShared = isShared;
  }

  /** The subquery that gives the id of the table built from {@code rows}. */
  public static ScalarSubquery subquery(TableRecipe recipe, LogicalPlan rows) {
    return Trees.scalarSubquery(of(recipe, rows, true));
  }

  public static BuildTable of(TableRecipe recipe, LogicalPlan rows, boolean isShared) {
    return new BuildTable(recipe, rows.output(), TableIdExec.newId(), isShared, rows);
  }

  @Override
  public List<Object> fields() {
    return List.of(recipe, inputs, id, isShared, child);
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new BuildTable(recipe, inputs, id, isShared, newChild);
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
    SparkPlan exchange = TableExchangeExec.of(recipe, plannedChild, child);
    if (!isShared) {
      return TableIdExec.of(id, exchange, _ -> {});
    }
    CachedTables.Slot slot = CachedTables.slot(recipe, child);
    return slot.find()
        .map(table -> new TableIdExec(id, Option.apply(table), seq(), _ -> {}))
        .orElseGet(() -> TableIdExec.of(id, exchange, slot::keep));
  }
}
