package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Layout;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.call.RapidsSwap;
import io.gpufn.catalyst.columnar.SortKeys;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.tree.AsColumns;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.classic.SparkSession;
import scala.collection.immutable.Seq;

/** Moves {@code prefix_scan} windows to {@link WindowScan}. Built-in functions stay in Spark's. */
public final class PlanWindowScans {
  private PlanWindowScans() {}

  public static LogicalPlan apply(SparkSession session, LogicalPlan plan) {
    return Trees.rewriteOurs(
        ScanWindowFunction.check(plan),
        operator ->
            operator instanceof Window window && hasScans(window)
                ? plan(session, window)
                : operator);
  }

  private static boolean hasScans(LogicalPlan window) {
    return !Trees.find(ScanWindowFunction.class, window.expressions()).isEmpty();
  }

  private static LogicalPlan plan(SparkSession session, Window window) {
    if (RapidsSwap.isPluginActive(session)
        && Settings.BACKEND.get() != Settings.Backend.CPU
        && window.partitionSpec().nonEmpty()) {
      LogicalPlan builtIn =
          Trees.<LogicalPlan>rewriteExpressions(window, BuiltInWindows::forPlugin);
      if (!hasScans(builtIn)) {
        return builtIn;
      }
    }
    ScanResults results = new ScanResults();
    List<NamedExpression> remaining = new ArrayList<>();
    Seq<NamedExpression> output =
        ScanResults.output(
            window.child().output(),
            window.windowExpressions(),
            each ->
                ScanWindowFunction.calledBy(each.windowFunction())
                    .map(scan -> results.read(scan, each))
                    .orElseGet(() -> {
                      remaining.add(Trees.alias(each, "window"));
                      return remaining.getLast().toAttribute();
                    }));
    LogicalPlan rows =
        remaining.isEmpty()
            ? window.child()
            : Trees.<LogicalPlan>withField(window, "windowExpressions", seq(remaining));
    for (boolean reverse : new boolean[] {true, false}) {
      rows = scans(window, results, reverse, rows);
    }
    return new Project(output, rows);
  }

  /** One operator, and so one sort, for all the scans that run in one direction. */
  private static LogicalPlan scans(
      Window window, ScanResults results, boolean reverse, LogicalPlan input) {
    List<ScanWindowFunction> scans =
        results.scans().stream().filter(scan -> scan.value().scan().reverse() == reverse).toList();
    if (scans.isEmpty()) {
      return input;
    }
    if (!Layout.supports(input.schema())) {
      throw Arguments.invalid(
          scans.get(0).toString(),
          "A window scan cannot carry every column of " + input.schema().toDDL());
    }
    AsColumns columns = new AsColumns();
    List<Attribute> groups = list(window.partitionSpec()).stream().map(columns::of).toList();
    List<SortOrder> order =
        list(window.orderSpec()).stream()
            .map(each ->
                SortKeys.order(
                    columns.of(each.child()),
                    each.isAscending() != reverse,
                    (each.nullOrdering() instanceof NullsFirst$) != reverse))
            .toList();
    List<Expression> overColumns =
        scans.stream()
            .map(scan ->
                scan.mapChildren(
                    argument -> argument instanceof Literal ? argument : columns.of(argument)))
            .toList();
    return new WindowScan(
        seq(groups), seq(order), seq(overColumns), results.columns(scans), columns.over(input));
  }
}
