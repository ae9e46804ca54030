package io.gpufn.catalyst.table;

import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.tree.JavaExchange;
import io.gpufn.catalyst.tree.Lazy;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Threads;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;
import scala.concurrent.Promise;
import scala.concurrent.Promise$;
import scala.util.Failure;
import scala.util.Success;

/** Builds a table from its child's rows and broadcasts it, for as long as the plan lives. */
public final class TableExchangeExec extends JavaExchange implements BroadcastExchangeLike {
  private static final long serialVersionUID = 1;

  /** The heap holds a table twice, whole and in broadcast pieces, beside Spark's own needs. */
  private static final int HEAP_SHARE = 5;

  private static final String SIZE = "tableSize";
  private static final String TIME = "buildTime";
  private static final String BUILDS = "tablesBuilt";

  private final TableRecipe recipe;
  private final long maxBytes;

  private final transient UUID runId = UUID.randomUUID();
  private final transient Lazy<CompletableFuture<Result>> result =
      new Lazy<>(() -> Threads.start(this, this::build));
  private final transient Lazy<scala.collection.immutable.Map<String, SQLMetric>> metrics =
      new Lazy<>(() ->
          Scala.map(
              Map.of(
                  SIZE, SQLMetrics.createSizeMetric(sparkContext(), "table size", -1),
                  TIME, SQLMetrics.createTimingMetric(sparkContext(), "time to build", -1),
                  BUILDS, SQLMetrics.createMetric(sparkContext(), "tables built"))));

  /**
   * The finished exchange.
   *
   * @param table null if it is too large to broadcast
   * @param id what calls find the table by, or learn that it is too large by
   * @param hasNull whether a key was NULL
   */
  public record Result(@Nullable SharedTable table, long id, long rows, boolean hasNull) {}

  public TableExchangeExec(TableRecipe recipe, long maxBytes, SparkPlan child) {
    super(child);
    this.recipe = recipe;
    this.maxBytes = maxBytes;
  }

  /**
   * The exchange over {@code rows}, which is the plan of {@code source} or a projection of that.
   */
  public static TableExchangeExec of(TableRecipe recipe, SparkPlan rows, LogicalPlan source) {
    long limit = broadcastLimit(rows.sparkContext());
    return new TableExchangeExec(recipe, limit, recipe.stage(rows, source, limit));
  }

  /** The largest table that may be broadcast. */
  public static long broadcastLimit(SparkContext context) {
    long heap = Runtime.getRuntime().maxMemory();
    long smallerHeap =
        context.isLocal() ? heap : Math.min(heap, (long) context.executorMemory() << 20);
    return Settings.MAX_BROADCAST_BYTES.get().orElse(smallerHeap / HEAP_SHARE);
  }

  public static Optional<TableExchangeExec> readBy(SparkPlan plan) {
    return readBy(plan, TableExchangeExec.class);
  }

  @Override
  public List<Object> fields() {
    return List.of(recipe, maxBytes, child);
  }

  @Override
  protected SparkPlan withChild(SparkPlan newChild) {
    return new TableExchangeExec(recipe, maxBytes, newChild);
  }

  @Override
  public String nodeName() {
    return "GpuFnBuildTable";
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return metrics.get();
  }

  /** Waits for the table. */
  public Result result() {
    return Threads.await(result.get());
  }

  private Result build() {
    SparkContext context = sparkContext();
    context.addJobTag(jobTag());
    long start = System.nanoTime();
    TableRecipe.Built built = recipe.build(child, maxBytes);
    Table table = built.table();
    SharedTable shared = table == null ? null : SharedTable.broadcast(context, table);
    longMetric(BUILDS).add(1);
    longMetric(SIZE).set(table == null ? 0 : table.bytes());
    longMetric(TIME).set(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
    SQLMetrics.postDriverMetricUpdates(
        context,
        context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        metrics().values().toList());
    return new Result(
        shared,
        shared == null ? SharedTable.tooLargeId(maxBytes) : shared.id(),
        built.rows(),
        built.hasNull());
  }

  @Override
  public void doPrepare() {
    var _ = result.get();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " produces a table only");
  }

  /**
   * Those of the rows that the table was built from, whose place it takes in adaptive execution.
   */
  @Override
  public Statistics runtimeStatistics() {
    long rows = result().rows;
    return Trees.statistics(rows * schema().defaultSize(), rows);
  }

  @Override
  @SuppressWarnings("unchecked")
  public CompletableFuture<Broadcast<Object>> relationFuture() {
    return result
        .get()
        .thenApply(done ->
            (Broadcast<Object>)
                (done.table == null
                    ? JavaSparkContext.fromSparkContext(sparkContext()).broadcast(done.id)
                    : done.table.asBroadcast()));
  }

  @Override
  public Future<Broadcast<Object>> completionFuture() {
    Promise<Broadcast<Object>> promise = Promise$.MODULE$.apply();
    var _ =
        relationFuture()
            .whenComplete((broadcast, failure) ->
                promise.complete(
                    failure == null
                        ? new Success<>(broadcast)
                        : new Failure<>(failure.getCause())));
    return promise.future();
  }

  @Override
  public Future<Broadcast<Object>> submitBroadcastJob() {
    return completionFuture();
  }

  @Override
  public UUID runId() {
    return runId;
  }

  /** Scala's initializer of the trait would call this; Java does not run it. */
  @Override
  public void org$apache$spark$sql$execution$exchange$BroadcastExchangeLike$_setter_$runId_$eq(
      UUID unused) {}
}
