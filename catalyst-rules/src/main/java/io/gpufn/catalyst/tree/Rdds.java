package io.gpufn.catalyst.tree;

import java.io.Serializable;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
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

  /** Runs a job that gives one result for each of some partitions. */
  public static <A, B> List<B> collect(
      RDD<A> rdd, List<Integer> partitions, PartitionFunction<A, B> function) {
    RDD<B> results = mapPartitions(rdd, Object.class, function);
    int[] which = partitions.stream().mapToInt(Integer::intValue).toArray();
    return Stream.of(JavaRDD.fromRDD(results, Scala.<B>tag(Object.class)).collectPartitions(which))
        .map(one -> one.get(0))
        .toList();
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
}
