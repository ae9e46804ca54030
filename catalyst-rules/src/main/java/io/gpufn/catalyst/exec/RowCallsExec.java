package io.gpufn.catalyst.exec;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.AttributeSet$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Stands under calls that run row by row in generated code. It counts their rows and shows why they
 * are not on a GPU. It computes a call itself only as a join, for a table too large to broadcast.
 */
public final class RowCallsExec extends CallsExec implements CodegenSupport {
  private static final long serialVersionUID = 1;

  private transient @Nullable CodegenSupport parent;

  public RowCallsExec(
      Seq<Expression> calls, Seq<Attribute> generated, Placement placement, SparkPlan child) {
    super(calls, generated, placement, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new RowCallsExec(calls, generated, placement, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnRows";
  }

  private List<Expression> notComputed() {
    return list(generated).stream()
        .<Expression>map(
            column -> column.nullable() ? Trees.nullOf(column.dataType()) : Trees.literal(false))
        .toList();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    if (needsJoin()) {
      return ShuffledLookup.rows(this, child.execute());
    }
    Seq<Expression> columns = Scala.concat(child.output(), seq(notComputed()));
    Seq<Attribute> input = child.output();
    boolean passesThrough = generated.isEmpty();
    SQLMetric rows = counts().get(CallMetrics.JVM_ROWS);
    return Rdds.mapPartitions(
        child.execute(),
        InternalRow.class,
        (index, partition) -> {
          UnsafeProjection widen = passesThrough ? null : UnsafeProjection.create(columns, input);
          return partition.map(row -> {
            rows.add(1);
            return widen == null ? row : widen.apply(row);
          });
        });
  }

  @Override
  public @Nullable CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport newParent) {
    parent = newParent;
  }

  @Override
  public AttributeSet usedInputs() {
    return AttributeSet$.MODULE$.empty();
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    if (!needsJoin()) {
      return ((CodegenSupport) child).inputRDDs();
    }
    // The operators below are cut off from this stage, and become one of their own.
    RDD<InternalRow> rows = new WholeStageCodegenExec(child, 0).execute();
    return seq(ShuffledLookup.rows(this, rows));
  }

  @Override
  public String doProduce(CodegenContext ctx) {
    if (!needsJoin()) {
      return ((CodegenSupport) child).produce(ctx, this);
    }
    String input =
        ctx.addMutableState(
            "scala.collection.Iterator", "input", name -> name + " = inputs[0];", true, true);
    String row = ctx.freshName("row");
    return """
    while (%s %s.hasNext()) {
      InternalRow %s = (InternalRow) %2$s.next();
      %s
      %s
    }
    """
        .formatted(
            limitNotReachedCond(), input, row, consume(ctx, null, row), shouldStopCheckCode());
  }

  @Override
  public boolean canCheckLimitNotReached() {
    return true;
  }

  @Override
  public String doConsume(CodegenContext ctx, Seq<ExprCode> input, ExprCode row) {
    List<ExprCode> more = notComputed().stream().map(value -> value.genCode(ctx)).toList();
    return metricTerm(ctx, CallMetrics.JVM_ROWS)
        + ".add(1);\n"
        + consume(ctx, Scala.concat(input, seq(more)), null);
  }
}
