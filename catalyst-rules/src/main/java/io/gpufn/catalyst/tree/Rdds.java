package io.gpufn.catalyst.tree;

import java.io.Serializable;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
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
    return rdd.mapPartitionsWithIndexInternal(
        (scala.Function2<Object, scala.collection.Iterator<A>, scala.collection.Iterator<B>>
                & Serializable)
            (index, input) -> function.apply((Integer) index, input),
        false,
        false,
        Scala.tag(type));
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
