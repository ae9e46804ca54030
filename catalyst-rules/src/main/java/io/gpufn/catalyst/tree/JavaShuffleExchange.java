package io.gpufn.catalyst.tree;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Promise;
import scala.concurrent.Promise$;

/** The fields that Scala would give a shuffle exchange, with which Spark starts and cancels it. */
public abstract class JavaShuffleExchange extends JavaExchange implements ShuffleExchangeLike {
  private static final long serialVersionUID = 1;

  private final transient Promise<MapOutputStatistics> promise = Promise$.MODULE$.apply();
  private final transient AtomicReference<Option<FutureAction<MapOutputStatistics>>> action =
      new AtomicReference<>(Option.empty());
  private transient @Nullable Future<Object> trigger;
  private transient boolean isCancelled;

  protected JavaShuffleExchange(SparkPlan child) {
    super(child);
  }

  @Override
  public final AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction() {
    return action;
  }

  @Override
  public final void
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$_setter_$futureAction_$eq(
          AtomicReference<Option<FutureAction<MapOutputStatistics>>> unused) {}

  @Override
  public final Promise<MapOutputStatistics>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$promise() {
    return promise;
  }

  @Override
  public final Future<Object>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture() {
    synchronized (action) {
      if (trigger == null) {
        trigger =
            ShuffleExchangeLike.super
                .org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture();
      }
      return trigger;
    }
  }

  @Override
  public final boolean org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled() {
    return isCancelled;
  }

  @Override
  public final void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled_$eq(
      boolean cancelled) {
    isCancelled = cancelled;
  }
}
