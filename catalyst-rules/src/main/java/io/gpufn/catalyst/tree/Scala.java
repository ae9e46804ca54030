package io.gpufn.catalyst.tree;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import scala.PartialFunction;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.reflect.ClassTag$;

/** Conversions between Java's and Scala's collections and functions. */
public final class Scala {
  private Scala() {}

  public static <T> Seq<T> seq(Collection<? extends T> items) {
    return CollectionConverters.asScala(new ArrayList<T>(items)).toList();
  }

  @SafeVarargs
  public static <T> Seq<T> seq(T... items) {
    return seq(Arrays.asList(items));
  }

  public static <T> List<T> list(scala.collection.Seq<? extends T> items) {
    return List.copyOf(CollectionConverters.asJava(items));
  }

  public static <T> Seq<T> concat(Seq<? extends T> first, Seq<? extends T> second) {
    List<T> both = new ArrayList<>(list(first));
    both.addAll(list(second));
    return seq(both);
  }

  public static <K, V> scala.collection.immutable.Map<K, V> map(Map<K, V> entries) {
    return scala.collection.immutable.Map$.MODULE$.from(CollectionConverters.asScala(entries));
  }

  public static <T> ClassTag<T> tag(Class<? super T> type) {
    return ClassTag$.MODULE$.apply(type);
  }

  /** A tree rule; it returns its argument where it does not apply. */
  public static <T> PartialFunction<T, T> rule(UnaryOperator<T> rewrite) {
    return PartialFunction.fromFunction(rewrite::apply);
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
}
