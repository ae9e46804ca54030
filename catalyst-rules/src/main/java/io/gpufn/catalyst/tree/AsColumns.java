package io.gpufn.catalyst.tree;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Names the expressions that an operator needs as columns, for a projection below it. */
public final class AsColumns {
  private final List<Alias> computed = new ArrayList<>();

  public Attribute of(Expression value) {
    if (value instanceof Attribute column) {
      return column;
    }
    Alias alias = Trees.alias(value, "_c" + computed.size());
    computed.add(alias);
    return alias.toAttribute();
  }

  /** The input with these columns added. */
  public LogicalPlan over(LogicalPlan input) {
    return computed.isEmpty() ? input : Trees.extend(input, computed);
  }
}
