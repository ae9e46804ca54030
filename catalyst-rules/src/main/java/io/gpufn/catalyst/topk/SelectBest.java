package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.UnaryLogicalPlan;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** The first k rows of each group in some order. */
public final class SelectBest extends UnaryLogicalPlan {
  /** What is returned of those rows. */
  public enum Shape {
    /** The rows. Ties go to the one that comes first. */
    ROWS,
    /** The rows. It is an error if one of them is equal in the order to another row. */
    DISTINCT_ROWS,
    /** Each group with an array of its rows' sort keys, less those whose first key is NULL. */
    ARRAYS
  }

  private final Seq<Attribute> groups;
  private final Seq<SortOrder> order;
  private final long k;
  private final Shape shape;

  /** The array, if the shape has one. */
  private final Seq<Attribute> results;

  public SelectBest(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      long k,
      Shape shape,
      Seq<Attribute> results,
      LogicalPlan child) {
    super(child);
    this.groups = groups;
    this.order = order;
    this.k = k;
    this.shape = shape;
    this.results = results;
  }

  /** The selection, over a step that thins the input before it is shuffled. */
  public static SelectBest of(
      Seq<Attribute> groups,
      Seq<SortOrder> order,
      long k,
      Shape shape,
      Seq<Attribute> results,
      LogicalPlan input) {
    // One row more shows whether the last one has a double.
    long wanted = shape == Shape.DISTINCT_ROWS && k < Long.MAX_VALUE ? k + 1 : k;
    return new SelectBest(groups, order, k, shape, results, new Thin(groups, order, wanted, input));
  }

  @Override
  public List<Object> fields() {
    return List.of(groups, order, k, shape, results, child);
  }

  @Override
  protected LogicalPlan withChild(LogicalPlan newChild) {
    return new SelectBest(groups, order, k, shape, results, newChild);
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.concat(shape == Shape.ARRAYS ? groups : child.output(), results);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(seq(Scala.<Expression>list(results)));
  }

  @Override
  public SparkPlan plan(SparkPlan plannedChild) {
    return new SelectBestExec(groups, order, k, shape, results, plannedChild);
  }
}
