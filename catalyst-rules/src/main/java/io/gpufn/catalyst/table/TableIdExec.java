package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.tree.JavaSparkPlan;
import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Returns one row: the id of the table that its child, an exchange, broadcasts. */
public final class TableIdExec extends JavaSparkPlan {
  private static final long serialVersionUID = 1;

  private final Attribute id;

  /** A table that an earlier query built; then there is no child. */
  private final Option<SharedTable> kept;

  private final Seq<SparkPlan> children;
  private final transient Consumer<SharedTable> onBuilt;

  public TableIdExec(
      Attribute id,
      Option<SharedTable> kept,
      Seq<SparkPlan> children,
      Consumer<SharedTable> onBuilt) {
    this.id = id;
    this.kept = kept;
    this.children = children;
    this.onBuilt = onBuilt;
  }

  static TableIdExec of(Attribute id, SparkPlan exchange, Consumer<SharedTable> onBuilt) {
    return new TableIdExec(id, Option.empty(), seq(exchange), onBuilt);
  }

  static Attribute newId() {
    return Trees.attribute("table", DataTypes.LongType, false);
  }

  /** The operator in a subquery's plan, if that gives a table. */
  public static Optional<TableIdExec> in(SparkPlan plan) {
    return switch (plan) {
      case TableIdExec table -> Optional.of(table);
      case AdaptiveSparkPlanExec adaptive -> in(adaptive.executedPlan());
      case QueryStageExec stage -> in(stage.plan());
      case BaseSubqueryExec subquery -> in(subquery.child());
      default -> plan.children().isEmpty() ? Optional.empty() : in(plan.children().head());
    };
  }

  @Override
  public List<Object> fields() {
    return List.of(id, kept, children);
  }

  @Override
  public Seq<Object> otherCopyArgs() {
    return seq(onBuilt);
  }

  @Override
  public Seq<SparkPlan> children() {
    return children;
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> newChildren) {
    return new TableIdExec(id, kept, newChildren, onBuilt);
  }

  @Override
  public String nodeName() {
    return kept.isDefined() ? "GpuFnKeptTable" : "GpuFnTableId";
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Rdds.single(id);
  }

  @Override
  public Seq<Attribute> output() {
    return seq(id);
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  /** The exchange, unless the table was kept. */
  public TableExchangeExec exchange() {
    return TableExchangeExec.readBy(children.head()).orElseThrow();
  }

  private long tableId() {
    if (kept.isDefined()) {
      return kept.get().id();
    }
    TableExchangeExec.Result result = exchange().result();
    Optional.ofNullable(result.table()).ifPresent(onBuilt);
    return result.id();
  }

  @Override
  public InternalRow[] executeCollect() {
    InternalRow row = new GenericInternalRow(new Object[] {tableId()});
    return new InternalRow[] {UnsafeProjection.create(schema()).apply(row)};
  }

  @Override
  public InternalRow[] executeTake(int n) {
    return executeCollect();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return sparkContext().parallelize(seq(executeCollect()), 1, Scala.tag(InternalRow.class));
  }
}
