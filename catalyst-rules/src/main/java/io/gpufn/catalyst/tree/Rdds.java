package io.gpufn.catalyst.tree;

import java.io.Serializable;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** Runs Java lambdas over the partitions of Spark's RDDs. */
public final class Rdds {
  private Rdds() {}

  /** Turns one partition into another. */
  public interface PartitionFunction<A, B> extends Serializable {
    scala.collection.Iterator<B> apply(int index, scala.collection.Iterator<A> input);
  }

  public static <A, B> RDD<B> mapPartitions(
      RDD<A> rdd, Class<? super B> type, PartitionFunction<A, B> function) {
    return rdd.mapPartitionsWithIndex(new AsScala<>(function), false, Scala.tag(type));
  }

  /**
   * The same rows, for a step whose result depends on their order. If that order can differ on a
   * retry, Spark then reruns whole stages rather than mix the output of two attempts.
   */
  public static <T> RDD<T> orderSensitive(RDD<T> rdd) {
    return rdd.mapPartitionsWithIndex(
        new AsScala<T, T>((index, items) -> items), false, true, rdd.elementClassTag());
  }

  /** Spark would read a lambda's class file to clean it, for every RDD. */
  private record AsScala<A, B>(PartitionFunction<A, B> function)
      implements scala.Function2<
              Object, scala.collection.Iterator<A>, scala.collection.Iterator<B>>,
          Serializable {
    @Override
    public scala.collection.Iterator<B> apply(Object index, scala.collection.Iterator<A> input) {
      return function.apply((Integer) index, input);
    }
  }

  public static <T> scala.collection.Iterator<T> single(T item) {
    return scala.collection.Iterator$.MODULE$.single(item);
  }

  /** An iterator that ends when {@code next} returns null. */
  public static <T> scala.collection.Iterator<T> iterator(Supplier<@Nullable T> next) {
    return new scala.collection.AbstractIterator<>() {
      private @Nullable T ahead;

      @Override
      public boolean hasNext() {
        if (ahead == null) {
          ahead = next.get();
        }
        return ahead != null;
      }

      @Override
      public T next() {
        T item = hasNext() ? ahead : null;
        if (item == null) {
          throw new NoSuchElementException();
        }
        ahead = null;
        return item;
      }
    };
  }

  /**
   * Holds a failure of {@code input} back until {@code work} has passed on all that came before it,
   * and then {@code nothing}. Spark fetches a batch before it looks whether a LIMIT is reached.
   */
  public static <A, B> scala.collection.Iterator<B> failingLast(
      scala.collection.Iterator<A> input,
      Function<scala.collection.Iterator<A>, scala.collection.Iterator<B>> work,
      Supplier<B> nothing) {
    AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    scala.collection.Iterator<A> untilFailure =
        iterator(() -> {
          try {
            return failure.get() == null && input.hasNext() ? input.next() : null;
          } catch (Exception e) {
            failure.set(e);
            return null;
          }
        });
    return work.apply(untilFailure)
        .<B>concat(() ->
            failure.get() == null
                ? none()
                : single(nothing.get()).<B>concat(() -> ExceptionUtils.rethrow(failure.get())));
  }

  public static <T> scala.collection.Iterator<T> none() {
    return scala.collection.Iterator$.MODULE$.empty();
  }

  /** The items, made to depend on as many partitions of another RDD. */
  public static <A, B> RDD<B> after(RDD<A> first, RDD<B> items) {
    return items.zipPartitions(
        first, new First<>(), first.elementClassTag(), items.elementClassTag());
  }

  private record First<A, B>() implements scala.Function2<A, B, A>, Serializable {
    @Override
    public A apply(A first, B second) {
      return first;
    }
  }
}
