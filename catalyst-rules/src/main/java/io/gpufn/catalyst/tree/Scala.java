package io.gpufn.catalyst.tree;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.Option;
import scala.PartialFunction;
import scala.Tuple2;
import scala.collection.JavaConverters;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Conversions between Java's and Scala's collections and functions. */
@SuppressWarnings("deprecation")
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(Collection<? extends T> items) {
    return JavaConverters.asScalaBuffer(new ArrayList<T>(items)).toList();
  }

  @SafeVarargs
  public static <T> Seq<T> seq(T... items) {
    return seq(Arrays.asList(items));
  }

  public static <T> List<T> list(scala.collection.Seq<? extends T> items) {
    return List.copyOf(JavaConverters.seqAsJavaList(items));
  }

  public static <T> java.util.Iterator<T> asJava(scala.collection.Iterator<T> items) {
    return JavaConverters.asJavaIterator(items);
  }

  public static <A, B> Seq<B> transform(Seq<? extends A> items, Function<A, B> function) {
    return seq(Scala.<A>list(items).stream().map(function).toList());
  }

  public static <T> Seq<T> concat(Seq<? extends T> first, Seq<? extends T> second) {
    List<T> both = new ArrayList<>(list(first));
    both.addAll(list(second));
    return seq(both);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    scala.collection.immutable.Map<K, V> result = scala.collection.immutable.Map$.MODULE$.empty();
    for (Map.Entry<K, V> entry : entries.entrySet()) {
      result = result.$plus(new Tuple2<>(entry.getKey(), entry.getValue()));
    }
    return result;
  }

  public static <T> ClassTag<T> tag(Class<? super T> type) {
    return ClassTag$.MODULE$.apply(type);
  }

  /** A tree rule; it returns its argument where it does not apply. */
  public static <T> PartialFunction<T, T> rule(UnaryOperator<T> rewrite) {
    return scala.Function.unlift(node -> Option.apply(rewrite.apply(node)));
  }

  /** A Catalyst rule over whole plans. */
  public static <T extends TreeNode<?>> Rule<T> asRule(UnaryOperator<T> rewrite) {
    return new Rule<>() {
      @Override
      public T apply(T plan) {
        return rewrite.apply(plan);
      }
    };
  }

  /** The integers of [from, to). */
  public static scala.collection.Iterator<Integer> range(int from, int to) {
    return JavaConverters.asScalaIterator(IntStream.range(from, to).iterator());
  }
}
