package org.apache.spark.sql.execution.exchange;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Spark's class as javac needs to see it. It refuses to extend the real one, whose final methods
 * Scala has left with erased types. No class file is made from this: the real one runs.
 */
public abstract class Exchange extends SparkPlan {
  private static final long serialVersionUID = 1;

  public abstract TreeNode<?> child();

  public abstract TreeNode<?> withNewChildInternal(TreeNode<?> child);

  @Override
  public native Seq<Attribute> output();

  @Override
  public final native Seq<SparkPlan> children();

  @Override
  public final native SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children);
}
