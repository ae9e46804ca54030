package io.gpufn.catalyst.table;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.UnarySparkPlan;
import io.gpufn.kernels.Table;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Runs {@link BuildTable}, once, and keeps the broadcast alive for as long as the plan is. */
public final class BuildTableExec extends UnarySparkPlan {
  private static final long serialVersionUID = 1;

  /** The heap holds a table twice, whole and in broadcast pieces, beside Spark's own needs. */
  private static final int HEAP_SHARE = 5;

  private static final String SIZE = "tableSize";
  private static final String TIME = "buildTime";
  private static final String BUILDS = "tablesBuilt";

  private final TableRecipe recipe;
  private final Attribute id;
  private final Source source;
  private transient scala.collection.immutable.@Nullable Map<String, SQLMetric> metrics;
  private transient boolean isBuilt;

  /** Null if it is too large to broadcast. Holding it keeps the broadcast alive. */
  private transient @Nullable SharedTable table;

  private long limit;

  /** The child's logical plan, which Catalyst must neither compare nor print. */
  public static final class Source implements Serializable {
    private static final long serialVersionUID = 1;

    private final transient LogicalPlan plan;

    Source(LogicalPlan plan) {
      this.plan = plan;
    }
  }

  public BuildTableExec(TableRecipe recipe, Attribute id, SparkPlan child, Source source) {
    super(child);
    this.recipe = recipe;
    this.id = id;
    this.source = source;
  }

  /** The largest table that may be broadcast. */
  public static long broadcastLimit(SparkContext context) {
    long heap = Runtime.getRuntime().maxMemory();
    long smallerHeap =
        context.isLocal() ? heap : Math.min(heap, (long) context.executorMemory() << 20);
    return Settings.MAX_BROADCAST_BYTES.get().orElse(smallerHeap / HEAP_SHARE);
  }

  /** Spark's estimate of the size of a plan's output. */
  public static long estimatedBytes(LogicalPlan plan) {
    return (long) plan.stats().sizeInBytes().toDouble();
  }

  /** The operator in a subquery's plan, if that builds a table. */
  public static Optional<BuildTableExec> in(SparkPlan plan) {
    return switch (plan) {
      case BuildTableExec build -> Optional.of(build);
      case AdaptiveSparkPlanExec adaptive -> in(adaptive.executedPlan());
      case QueryStageExec stage -> in(stage.plan());
      case BaseSubqueryExec subquery -> in(subquery.child());
      default -> plan.children().isEmpty() ? Optional.empty() : in(plan.children().head());
    };
  }

  LogicalPlan source() {
    return source.plan;
  }

  @Override
  public List<Object> fields() {
    return List.of(recipe, id, child);
  }

  @Override
  public Seq<Object> otherCopyArgs() {
    return seq(source);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new BuildTableExec(recipe, id, newChild, source);
  }

  @Override
  public String nodeName() {
    return "GpuFnBuildTable";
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
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          Scala.map(
              Map.of(
                  SIZE, SQLMetrics.createSizeMetric(sparkContext(), "table size", -1),
                  TIME, SQLMetrics.createTimingMetric(sparkContext(), "time to build", -1),
                  BUILDS, SQLMetrics.createMetric(sparkContext(), "tables built")));
    }
    return metrics;
  }

  /** The table's id, or one that says that it is too large. */
  private long tableId() {
    // Not this object's lock, which the SQL tab takes while the table is being built.
    synchronized (source) {
      if (!isBuilt) {
        long start = System.nanoTime();
        limit = broadcastLimit(sparkContext());
        table = CachedTables.get(session(), recipe, source.plan, this::build).orElse(null);
        isBuilt = true;
        longMetric(TIME).set(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        SQLMetrics.postDriverMetricUpdates(
            sparkContext(),
            sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
            metrics().values().toList());
      }
      return table == null ? SharedTable.tooLargeId(limit) : table.id();
    }
  }

  private Optional<SharedTable> build() {
    longMetric(BUILDS).add(1);
    Optional<Table> built = recipe.build(child, estimatedBytes(source.plan), limit);
    built.ifPresent(made -> longMetric(SIZE).set(made.bytes()));
    return built.map(made -> SharedTable.broadcast(sparkContext(), made));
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
