package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.calls.lut.LookupCalls;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.call.JoinKeys;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.table.BuildTable;
import io.gpufn.catalyst.table.BuildTableExec;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.IntegralType;

/**
 * Replaces semi, anti and existence equi-joins by lookups. By now Spark has turned IN, NOT IN and
 * EXISTS subqueries into such joins, with a condition that spells out their treatment of NULLs.
 */
public final class JoinRewrite {
  /** Below this, either way takes about as long as starting its jobs. */
  private static final long MIN_PROBE_BYTES = 2 << 20;

  private JoinRewrite() {}

  public static LogicalPlan apply(SparkSession session, LogicalPlan plan) {
    return Trees.rewrite(
        plan,
        TreePattern.JOIN(),
        operator ->
            operator instanceof Join join && isWorthIt(session, join)
                ? rewrite(join).orElse(join)
                : operator);
  }

  private static boolean isWorthIt(SparkSession session, Join join) {
    JoinType type = join.joinType();
    if (!(type instanceof LeftSemi$ || type instanceof LeftAnti$ || type instanceof ExistenceJoin)
        || join.condition().isEmpty()
        || !join.hint().isEmpty()
        || join.isStreaming()
        || !join.right().deterministic()
        // Spark prunes partitions with the join's own broadcast.
        || join.containsAnyPattern(
            seq(TreePattern.OUTER_REFERENCE(), TreePattern.DYNAMIC_PRUNING_SUBQUERY()))
        || !Rewrites.areOn(session)) {
      return false;
    }
    long probes = BuildTableExec.estimatedBytes(join.left());
    long members = BuildTableExec.estimatedBytes(join.right());
    return probes >= Math.max(members, MIN_PROBE_BYTES)
        && members <= BuildTableExec.broadcastLimit(session.sparkContext());
  }

  private static Optional<LogicalPlan> rewrite(Join join) {
    Expression condition = join.condition().get();
    // NOT IN counts an unknown comparison as a match.
    boolean unknownMatches =
        condition instanceof Or or
            && or.right() instanceof IsNull unknown
            && unknown.child().semanticEquals(or.left());
    List<Expression> terms =
        unknownMatches ? List.of(((Or) condition).left()) : Trees.conjuncts(condition);
    List<Expression> keys = new ArrayList<>();
    List<Expression> members = new ArrayList<>();
    for (Expression term : terms) {
      if (!(term instanceof EqualTo equal)
          || !equal.children().forall(Rewrites::neverFails)
          || !Layout.supports(equal.left().dataType())) {
        return Optional.empty();
      }
      boolean keyFirst = JoinKeys.isOf(equal.left(), join.left());
      keys.add(keyFirst ? equal.left() : equal.right());
      members.add(keyFirst ? equal.right() : equal.left());
    }
    if (!keys.stream().allMatch(key -> JoinKeys.isOf(key, join.left()))
        || !members.stream().allMatch(member -> JoinKeys.isOf(member, join.right()))) {
      return Optional.empty();
    }
    Expression found = lookup(keys, members, join.right());
    if (join.joinType() instanceof LeftSemi$ && !unknownMatches) {
      // A bare call is what file scans can prune by.
      return Optional.of(new Filter(found, join.left()));
    }
    Expression matches = new Coalesce(seq(found, Trees.literal(unknownMatches)));
    return Optional.of(
        join.joinType() instanceof ExistenceJoin existence
            ? Trees.extend(join.left(), List.of(Trees.aliasAs(matches, existence.exists())))
            : new Filter(
                join.joinType() instanceof LeftAnti$ ? new Not(matches) : matches, join.left()));
  }

  private static Expression lookup(
      List<Expression> keys, List<Expression> members, LogicalPlan rows) {
    Expression key = whole(keys);
    if (members.size() > 1) {
      // Structs with NULL fields can be equal; the join's columns cannot.
      rows =
          new Filter(Trees.allOf(members.stream().<Expression>map(IsNotNull::new).toList()), rows);
    }
    Alias member = Trees.alias(whole(members), "input");
    Expression table =
        BuildTable.subquery(
            new KeySetRecipe(member.dataType(), false), Trees.project(seq(member), rows));
    return new KernelCall(LookupCalls.contains(key.dataType()), seq(key, table));
  }

  /** Lookups widen integers and normalize floats themselves, and a bare column can prune files. */
  private static Expression bare(Expression value) {
    boolean redundant =
        value instanceof KnownFloatingPointNormalized
            || value instanceof NormalizeNaNAndZero
            || (value instanceof Cast cast
                && cast.dataType() instanceof IntegralType
                && cast.child().dataType() instanceof IntegralType);
    return redundant ? bare(value.children().head()) : value;
  }

  private static Expression whole(List<Expression> columns) {
    List<Expression> fields = new ArrayList<>();
    columns.forEach(
        column -> fields.addAll(List.of(Trees.literal("k" + fields.size() / 2), column)));
    return columns.size() == 1 ? bare(columns.get(0)) : new CreateNamedStruct(seq(fields));
  }
}
