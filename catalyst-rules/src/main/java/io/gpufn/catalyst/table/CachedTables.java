package io.gpufn.catalyst.table;

import io.gpufn.bridge.SharedTable;
import io.gpufn.catalyst.tree.Trees;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerApplicationEnd;
import org.apache.spark.scheduler.SparkListenerUnpersistRDD;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.columnar.CachedRDDBuilder;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;

/**
 * Keeps the tables built from a cached table for as long as its cache entry. Entries are told apart
 * by the RDD that holds their rows; a refreshed cache has a new one, so no table is ever stale.
 */
final class CachedTables extends SparkListener {
  private static final Map<SparkContext, CachedTables> BY_CONTEXT = new WeakHashMap<>();

  /** Tables of one cache entry that are kept, since each filter over it makes another. */
  private static final int MAX_PER_ENTRY = 4;

  private record Key(TableRecipe recipe, LogicalPlan rows) {}

  private final Map<Integer, Map<Key, SharedTable>> tables = new HashMap<>();

  private CachedTables() {}

  /** The place for the table of some rows. It stays empty unless they come from a cached table. */
  record Slot(SparkContext context, TableRecipe recipe, LogicalPlan rows) {
    Optional<SharedTable> find() {
      return cache().flatMap(cached -> of(context).find(cached.id(), key()));
    }

    void keep(SharedTable table) {
      cache().ifPresent(cached -> of(context).keep(cached, key(), table));
    }

    /** Asking for the RDD of a cache that is not filled yet would start to fill it. */
    private Optional<RDD<?>> cache() {
      return onlyInput(rows)
          .map(InMemoryRelation::cacheBuilder)
          .filter(CachedRDDBuilder::isCachedColumnBuffersLoaded)
          .map(CachedRDDBuilder::cachedColumnBuffers);
    }

    private Key key() {
      return new Key(recipe, rows.canonicalized());
    }
  }

  static Slot slot(TableRecipe recipe, LogicalPlan rows) {
    return new Slot(SparkSession.active().sparkContext(), recipe, withoutStages(rows));
  }

  private static LogicalPlan withoutStages(LogicalPlan plan) {
    return plan instanceof LogicalQueryStage stage
        ? withoutStages(stage.logicalPlan())
        : plan.mapChildren(CachedTables::withoutStages);
  }

  /** The cached table, if the rows are a function of it and of nothing else. */
  private static Optional<InMemoryRelation> onlyInput(LogicalPlan plan) {
    if (plan instanceof InMemoryRelation cache) {
      return Optional.of(cache);
    }
    boolean pure =
        (plan instanceof Project || plan instanceof Filter || plan instanceof Aggregate)
            && plan.expressions().forall(Expression::deterministic)
            && Trees.find(PlanExpression.class, plan.expressions()).isEmpty()
            && Trees.find(NonSQLExpression.class, plan.expressions()).isEmpty();
    return pure ? onlyInput(plan.children().head()) : Optional.empty();
  }

  private static synchronized CachedTables of(SparkContext context) {
    return BY_CONTEXT.computeIfAbsent(
        context,
        _ -> {
          CachedTables listener = new CachedTables();
          context.addSparkListener(listener);
          return listener;
        });
  }

  private synchronized Optional<SharedTable> find(int rdd, Key key) {
    return Optional.ofNullable(tables.getOrDefault(rdd, Map.of()).get(key));
  }

  private synchronized void keep(RDD<?> cached, Key key, SharedTable table) {
    if (cached.getStorageLevel().isValid()) {
      Map<Key, SharedTable> kept =
          tables.computeIfAbsent(cached.id(), id -> new LinkedHashMap<>(4, 0.75f, true));
      kept.put(key, table);
      if (kept.size() > MAX_PER_ENTRY) {
        kept.remove(kept.keySet().iterator().next());
      }
    }
  }

  @Override
  public synchronized void onUnpersistRDD(SparkListenerUnpersistRDD event) {
    Map<Key, SharedTable> dropped = tables.remove(event.rddId());
    if (dropped != null) {
      dropped.values().forEach(SharedTable::unpersist);
    }
  }

  @Override
  public void onApplicationEnd(SparkListenerApplicationEnd end) {
    synchronized (CachedTables.class) {
      BY_CONTEXT.values().remove(this);
    }
  }
}
