package io.gpufn.catalyst.lut;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.RowLayout;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.call.JoinKeys;
import io.gpufn.catalyst.table.TableExchangeExec;
import io.gpufn.catalyst.tree.Scans;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.IntegralType;

/**
 * Plans semi, anti and existence equi-joins as lookups. By now Spark has turned IN, NOT IN and
 * EXISTS subqueries into such joins, with a condition that spells out their treatment of NULLs.
 */
public final class JoinRewrite {

  /**
   * A table that Spark would not have broadcast gets this share of the limit, by its estimate:
   * files are compressed, and an executor may hold the tables of several joins.
   */
  private static final int UNASKED_SHARE = 8;

  private JoinRewrite() {}

  /**
   * A condition that only compares keys with members.
   *
   * @param unknownMatches whether a comparison with NULL counts as a match, as for NOT IN
   */
  private record Equality(
      List<Expression> keys, List<Expression> members, boolean unknownMatches) {}

  public static Optional<SparkPlan> plan(SparkSession session, Join join) {
    Optional<SparkPlan> started =
        Optional.of(join.right())
            .filter(LogicalQueryStage.class::isInstance)
            .map(stage -> ((LogicalQueryStage) stage).physicalPlan())
            .filter(stage -> TableExchangeExec.readBy(stage).isPresent());
    if (started.isEmpty() && !isLookup(session, join)) {
      return Optional.empty();
    }
    Equality equality = equality(join).orElseThrow();
    Function<SparkPlan, LookupJoinExec> with =
        table ->
            new LookupJoinExec(
                whole(equality.keys),
                join.joinType(),
                equality.unknownMatches,
                new PlanLater(join.left()),
                table);
    if (!(started.orElse(null) instanceof QueryStageExec stage && stage.isMaterialized())) {
      return Optional.of(
          with.apply(
              started.isPresent() ? new PlanLater(join.right()) : table(equality, join.right())));
    }
    // Spark discards a plan that has a broadcast stage under any join but its own, so this is a
    // call
    // at once. Like Spark's join, it leaves the other side unread if no row can pass.
    boolean matchesAll =
        equality.unknownMatches && TableExchangeExec.readBy(stage).orElseThrow().result().hasNull();
    return Optional.of(
        matchesAll && join.joinType() instanceof LeftAnti$
            ? new PlanLater(Trees.noRows(join.output()))
            : with.apply(stage).asCall());
  }

  private static SparkPlan table(Equality equality, LogicalPlan rows) {
    Alias member = Trees.alias(whole(equality.members), "member");
    SparkPlan table =
        TableExchangeExec.of(
            new KeySetRecipe(member.dataType(), false),
            new ProjectExec(seq(member), new PlanLater(rows)),
            rows);
    // Adaptive execution then takes its stages, and their statistics, for that side of the join.
    table.setLogicalLink(rows);
    return table;
  }

  private static boolean isLookup(SparkSession session, Join join) {
    return RowLayout.of(join)
        .filter(layout ->
            layout.decideOnce(() ->
                equality(join).isPresent() && isWorthIt(join) && isSafe(layout, session, join)))
        .isPresent();
  }

  private static boolean isWorthIt(Join join) {
    return join.hint().isEmpty()
        && Trees.estimatedBytes(join.left())
            >= Math.max(Trees.estimatedBytes(join.right()), Settings.MIN_REWRITE_BYTES.get());
  }

  /**
   * A lookup leaves the rows where they are and holds a table in memory, as a broadcast join does.
   */
  private static boolean isSafe(RowLayout layout, SparkSession session, Join join) {
    long members = Trees.estimatedBytes(join.right());
    long limit = TableExchangeExec.broadcastLimit(session.sparkContext());
    boolean mayBroadcast =
        join.conf().autoBroadcastJoinThreshold() >= 0 && members <= limit / UNASKED_SHARE;
    // Adaptive execution would coalesce shuffles under its own join otherwise than under ours.
    boolean scans = Scans.sourceOf(join.left()).children().isEmpty();
    // Outside generated code, Spark's join leaves its rows unread if the set is empty. A call
    // cannot, unless adaptive execution has seen to it.
    SQLConf conf = join.conf();
    boolean readsAlike =
        conf.adaptiveExecutionEnabled()
            || (conf.wholeStageEnabled()
                && !WholeStageCodegenExec.isTooManyFields(conf, join.schema()));
    return readsAlike
        && ((mayBroadcast && !layout.isSeen())
            || (scans
                && members <= limit
                && session.sessionState().planner().JoinSelection().apply(join).head()
                    instanceof BroadcastHashJoinExec));
  }

  private static Optional<Equality> equality(Join join) {
    JoinType type = join.joinType();
    if (!(type instanceof LeftSemi$ || type instanceof LeftAnti$ || type instanceof ExistenceJoin)
        || join.condition().isEmpty()) {
      return Optional.empty();
    }
    Expression condition = join.condition().get();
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
          || !Layout.supports(equal.left().dataType())
          // Spark's answer to NOT IN depends on which join it picks, where equal values can differ.
          || (unknownMatches && !Rewrites.equalsAreIdentical(equal.left().dataType()))) {
        return Optional.empty();
      }
      boolean keyFirst = JoinKeys.isOf(equal.left(), join.left());
      keys.add(keyFirst ? equal.left() : equal.right());
      members.add(keyFirst ? equal.right() : equal.left());
    }
    return Optional.of(new Equality(keys, members, unknownMatches))
        .filter(_ -> keys.stream().allMatch(key -> JoinKeys.isOf(key, join.left())))
        .filter(_ -> members.stream().allMatch(member -> JoinKeys.isOf(member, join.right())));
  }

  /** Lookups widen integers and normalize floats themselves. */
  private static Expression bare(Expression value) {
    boolean redundant =
        value instanceof KnownFloatingPointNormalized
            || value instanceof NormalizeNaNAndZero
            || (value instanceof Cast cast
                && cast.dataType() instanceof IntegralType
                && cast.child().dataType() instanceof IntegralType);
    return redundant ? bare(value.children().head()) : value;
  }

  /**
   * Several columns as a struct, which is NULL if any is: structs with NULL fields can be equal.
   */
  private static Expression whole(List<Expression> columns) {
    if (columns.size() == 1) {
      return bare(columns.get(0));
    }
    List<Expression> fields = new ArrayList<>();
    columns.forEach(
        column -> fields.addAll(List.of(Trees.literal("k" + fields.size() / 2), column)));
    Expression struct = new CreateNamedStruct(seq(fields));
    return new If(
        Trees.allOf(columns.stream().<Expression>map(IsNotNull::new).toList()),
        struct,
        Trees.nullOf(struct.dataType()));
  }
}
