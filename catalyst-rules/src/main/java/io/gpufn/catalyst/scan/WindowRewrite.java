package io.gpufn.catalyst.scan;

import io.gpufn.catalyst.Rewrites;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.collection.immutable.Seq;

/** Puts {@link WindowScanExec} in the place of a running window and the sort under it. */
public final class WindowRewrite {
  private WindowRewrite() {}

  public static boolean applies(SparkPlan operator) {
    return operator instanceof WindowExec window
        && Rewrites.sortsFor(window, window.partitionSpec(), window.orderSpec())
        && Trees.find(WindowExpression.class, window.expressions()).stream()
            .allMatch(each -> BuiltInWindows.asScan(each).isPresent());
  }

  public static SparkPlan apply(SparkPlan operator) {
    if (!applies(operator)) {
      return operator;
    }
    WindowExec window = (WindowExec) operator;
    SparkPlan input = ((SortExec) window.child()).child();
    ScanResults results = new ScanResults();
    Seq<NamedExpression> output =
        ScanResults.output(
            input.output(),
            window.windowExpression(),
            each -> results.read(BuiltInWindows.asScan(each).orElseThrow(), each));
    return new ProjectExec(
        output,
        new WindowScanExec(
            Scala.transform(window.partitionSpec(), Attribute.class::cast),
            window.orderSpec(),
            Scala.<Expression>seq(results.scans()),
            results.columns(results.scans()),
            false,
            input));
  }
}
