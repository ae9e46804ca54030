package io.gpufn.catalyst.columnar;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Rdds;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.UnarySparkPlan;
import io.gpufn.kernels.column.Column;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.window.Final$;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** The base of operators that work on batches as struct columns. */
public abstract class ColumnarSparkPlan extends UnarySparkPlan {
  private static final long serialVersionUID = 1;
  private static final String ROWS = "numOutputRows";

  private transient scala.collection.immutable.@Nullable Map<String, SQLMetric> metrics;

  protected ColumnarSparkPlan(SparkPlan child) {
    super(child);
  }

  /** Batches whose first fields are the output. */
  protected abstract RDD<Column> executeRows();

  /** Where the operator runs, and why. */
  protected abstract String placement();

  /** Each group in one partition, just as Spark's windows ask for it in this version. */
  protected final Seq<Distribution> together(Seq<Attribute> groups) {
    return new WindowGroupLimitExec(
            seq(Scala.<Expression>list(groups)), seq(), new RowNumber(), 1, Final$.MODULE$, child)
        .requiredChildDistribution();
  }

  @Override
  public final boolean supportsColumnar() {
    return true;
  }

  @Override
  public final AttributeSet producedAttributes() {
    return outputSet().filter(column -> !inputSet().contains(column));
  }

  @Override
  public final synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          Scala.map(Map.of(ROWS, SQLMetrics.createMetric(sparkContext(), "number of output rows")));
    }
    return metrics;
  }

  @Override
  public final scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>concat(seq(fields()), seq(placement())).iterator();
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " produces batches only");
  }

  @Override
  public final RDD<ColumnarBatch> doExecuteColumnar() {
    Batches output = new Batches(output());
    SQLMetric count = longMetric(ROWS);
    return Rdds.mapPartitions(
        executeRows(),
        ColumnarBatch.class,
        (index, batches) ->
            Rdds.failingLast(batches, all -> all, output::noRows)
                .map(rows -> {
                  count.add(rows.size());
                  return output.toBatch(rows);
                }));
  }
}
