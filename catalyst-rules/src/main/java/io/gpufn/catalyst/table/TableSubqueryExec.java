package io.gpufn.catalyst.table;

import io.gpufn.catalyst.tree.JavaSubquery;
import io.gpufn.catalyst.tree.Lazy;
import io.gpufn.catalyst.tree.Threads;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;

/** A subquery that gives a table's id. Unlike Spark's own, it needs no thread of Spark's pool. */
public final class TableSubqueryExec extends JavaSubquery {
  private static final long serialVersionUID = 1;

  private final SparkPlan child;
  private final transient Lazy<CompletableFuture<InternalRow[]>> rows =
      new Lazy<>(() -> Threads.start(this, () -> child().executeTake(2)));

  public TableSubqueryExec(SparkPlan child) {
    this.child = child;
  }

  /** The id of the table that an exchange broadcasts. The exchange must be ready to run. */
  public static Expression idOf(SparkPlan exchange) {
    return new ScalarSubquery(
        new TableSubqueryExec(TableIdExec.of(TableIdExec.newId(), exchange, _ -> {})),
        Trees.newId());
  }

  @Override
  public List<Object> fields() {
    return List.of(child);
  }

  @Override
  public String name() {
    return "table";
  }

  @Override
  public String nodeName() {
    return "GpuFnTable";
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new TableSubqueryExec(children.head());
  }

  /** Starts the subquery. The future ends with it, and leaves any failure to whoever reads it. */
  CompletableFuture<?> start() {
    return rows.get().handle((_, _) -> this);
  }

  @Override
  public void doPrepare() {
    var _ = start();
  }

  @Override
  public InternalRow[] executeCollect() {
    return Threads.await(rows.get());
  }
}
