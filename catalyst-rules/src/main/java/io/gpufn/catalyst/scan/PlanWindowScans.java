package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.sort.SortKeys;
import io.gpufn.catalyst.table.BuildTableExec;
import io.gpufn.catalyst.tree.AsColumns;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.MapType;

/**
 * Moves {@code prefix_scan} windows, and built-in ones that gain from it, to {@link WindowScan}.
 */
public final class PlanWindowScans {
  /** Below this, Spark's one job is faster than our two or three. */
  private static final long MIN_REWRITE_BYTES = 4 << 20;

  private PlanWindowScans() {}

  public static LogicalPlan apply(SparkSession session, LogicalPlan plan) {
    return Trees.rewrite(
        ScanWindowFunction.check(plan),
        TreePattern.WINDOW(),
        operator -> operator instanceof Window window ? plan(session, window) : operator);
  }

  private static LogicalPlan plan(SparkSession session, Window window) {
    List<WindowExpression> all = Trees.find(WindowExpression.class, window.expressions());
    boolean hasOurs =
        all.stream()
            .anyMatch(each -> ScanWindowFunction.calledBy(each.windowFunction()).isPresent());
    if (hasOurs
        && RapidsSwap.isPluginActive(session)
        && Settings.BACKEND.get() != Settings.Backend.CPU
        && window.partitionSpec().nonEmpty()) {
      LogicalPlan builtIn =
          Trees.<LogicalPlan>rewriteExpressions(window, BuiltInWindows::forPlugin);
      if (Trees.find(ScanWindowFunction.class, builtIn.expressions()).isEmpty()) {
        return builtIn;
      }
    }
    boolean takesAll =
        all.stream().allMatch(each -> BuiltInWindows.asScan(each).isPresent())
            && (hasOurs || gains(window))
            && Rewrites.areOn(session);
    if (!hasOurs && !takesAll) {
      return window;
    }
    Map<Expression, Attribute> results = new LinkedHashMap<>();
    List<NamedExpression> output = new ArrayList<>(list(window.child().output()));
    List<NamedExpression> remaining = new ArrayList<>();
    for (NamedExpression column : list(window.windowExpressions())) {
      Expression computed =
          ((Expression) column)
              .transformDown(
                  Scala.rule(node ->
                      node instanceof WindowExpression each
                          ? extract(each, takesAll, results, remaining)
                          : node));
      output.add((NamedExpression) computed);
    }
    LogicalPlan rows = window.child();
    if (!remaining.isEmpty()) {
      rows = Trees.<LogicalPlan>withField(window, "windowExpressions", seq(remaining));
    }
    for (boolean reverse : new boolean[] {true, false}) {
      rows = scans(window, results, reverse, rows);
    }
    return new Project(seq(output), rows);
  }

  /** Returns what reads the window function's result. */
  private static Expression extract(
      WindowExpression window,
      boolean takesAll,
      Map<Expression, Attribute> results,
      List<NamedExpression> remaining) {
    if (!takesAll && ScanWindowFunction.calledBy(window.windowFunction()).isEmpty()) {
      Alias kept = Trees.alias(window, "window");
      remaining.add(kept);
      return kept.toAttribute();
    }
    ScanWindowFunction scan = BuiltInWindows.asScan(window).orElseThrow();
    Attribute result =
        results.computeIfAbsent(
            scan, _ -> Trees.attribute(scan.prettyName(), scan.dataType(), true));
    Expression typed = Trees.cast(result, window.dataType());
    return window.nullable() ? typed : new KnownNotNull(typed);
  }

  /** We read the input twice; Spark reads it once, and unless there are groups, in one task. */
  private static boolean gains(Window window) {
    LogicalPlan input = window.child();
    return !window.isStreaming()
        && window.hint().isEmpty()
        && window.orderSpec().nonEmpty()
        && input.deterministic()
        && (Rewrites.isScan(input)
            || (window.partitionSpec().isEmpty()
                && !input.containsPattern(TreePattern.WINDOW_GROUP_LIMIT())))
        && (window.partitionSpec().isEmpty() || !hasCollections(input))
        && Layout.supports(input.schema())
        && BuildTableExec.estimatedBytes(input) >= MIN_REWRITE_BYTES;
  }

  /** Moving them costs more than the sort, and Spark moves a row in one piece. */
  private static boolean hasCollections(LogicalPlan input) {
    return input
        .schema()
        .existsRecursively(type -> type instanceof ArrayType || type instanceof MapType);
  }

  /** One operator, and so one sort, for all the scans that run in one direction. */
  private static LogicalPlan scans(
      Window window, Map<Expression, Attribute> results, boolean reverse, LogicalPlan input) {
    List<Expression> scans =
        results.keySet().stream()
            .filter(scan -> ((ScanWindowFunction) scan).value().scan().reverse() == reverse)
            .toList();
    if (scans.isEmpty()) {
      return input;
    }
    if (!Layout.supports(input.schema())) {
      throw Arguments.invalid(
          scans.get(0).toString(),
          "A window scan cannot carry every column of " + input.schema().toDDL());
    }
    AsColumns keys = new AsColumns();
    List<Attribute> groups = list(window.partitionSpec()).stream().map(keys::of).toList();
    List<SortOrder> order =
        list(window.orderSpec()).stream()
            .map(each ->
                SortKeys.order(
                    keys.of(each.child()),
                    each.isAscending() != reverse,
                    (each.nullOrdering() instanceof NullsFirst$) != reverse))
            .toList();
    return new WindowScan(
        seq(groups),
        seq(order),
        seq(scans),
        seq(scans.stream().map(results::get).toList()),
        keys.over(input));
  }
}
