package io.gpufn.catalyst.tree;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import scala.jdk.javaapi.FutureConverters;

/**
 * Runs a query's work on threads that belong to no pool. Tables can be nested to any depth, and a
 * pool whose threads all wait for work behind them in its queue never moves again.
 */
public final class Threads {
  private static final ExecutorService ONE_EACH =
      Executors.newThreadPerTaskExecutor(
          Thread.ofPlatform().daemon().name("gpufn-table-", 0).factory());

  private Threads() {}

  /** Starts work with this thread's session, job group and tags. */
  public static <T> CompletableFuture<T> start(SparkPlan operator, Supplier<T> work) {
    return SQLExecution.withThreadLocalCaptured(operator.session(), ONE_EACH, work::get);
  }

  /** The result, or the work's own error. */
  public static <T> T await(CompletableFuture<T> work) {
    try {
      return work.get();
    } catch (ExecutionException e) {
      return ExceptionUtils.rethrow(e.getCause());
    } catch (InterruptedException e) {
      return ExceptionUtils.rethrow(e);
    }
  }

  public static <T> T await(scala.concurrent.Future<T> work) {
    return await(FutureConverters.asJava(work).toCompletableFuture().thenApply(result -> result));
  }
}
