package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import scala.collection.immutable.Seq;

/** Gives each distinct scan of a window a column, from which the window's output is projected. */
final class ScanResults {
  private final Map<ScanWindowFunction, Attribute> columns = new LinkedHashMap<>();

  /** A window's output, with what {@code read} gives in place of each window function. */
  static Seq<NamedExpression> output(
      Seq<Attribute> input,
      Seq<NamedExpression> computed,
      Function<WindowExpression, Expression> read) {
    return Scala.concat(
        input,
        Scala.<NamedExpression, NamedExpression>transform(
            computed,
            column ->
                (NamedExpression)
                    ((Expression) column)
                        .transformDown(
                            Scala.rule(node ->
                                node instanceof WindowExpression window
                                    ? read.apply(window)
                                    : node))));
  }

  /** The result of a scan, in the type of the window function that it computes. */
  Expression read(ScanWindowFunction scan, WindowExpression window) {
    Attribute result =
        columns.computeIfAbsent(
            scan, _ -> Trees.attribute(scan.prettyName(), scan.dataType(), true));
    Expression typed = Trees.cast(result, window.dataType());
    return window.nullable() ? typed : new KnownNotNull(typed);
  }

  List<ScanWindowFunction> scans() {
    return List.copyOf(columns.keySet());
  }

  Seq<Attribute> columns(List<ScanWindowFunction> scans) {
    return seq(scans.stream().map(columns::get).toList());
  }
}
