package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.function.SqlTableFunction;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/** {@code shuffle_sample} in a FROM clause. */
public final class SampleTableFunction {
  public static final SqlTableFunction SHUFFLE_SAMPLE =
      new SqlTableFunction(
          ShuffleCalls.SAMPLE,
          List.of("n", "k"),
          List.of("seed", "key", "per"),
          new SqlFunction.Help(
              """
              _FUNC_(n, k[, seed]) - Returns k distinct values of 0..n-1 as rows (pos, id).
              _FUNC_(TABLE(t), k[, seed[, key[, per]]]) - Returns exactly k random rows of a table, or
                of each of its groups; all of them where there are fewer.
              """,
              """
              * n - the size of the range, or a table.
              * k - the number of rows, if there are that many.
              * seed - an integer. Without one, each query draws afresh.
              * key - comma-separated columns that are unique. The same rows are then drawn under any
                  partitioning, and a larger k only adds rows.
              * per - comma-separated columns that make up a group.
              """,
              """
              > SELECT count(DISTINCT id) FROM _FUNC_(100000000, 1000, 42);
               1000
              > SELECT count(*) FROM _FUNC_(TABLE(SELECT id, id % 3 AS g FROM range(99)), 2, per => 'g');
               6
              """),
          SampleTableFunction::build);

  private SampleTableFunction() {}

  private static LogicalPlan build(Arguments arguments) {
    long k = arguments.constantInteger("k", 0, Long.MAX_VALUE);
    long seed =
        arguments.has("seed")
            ? arguments.constantInteger("seed", Long.MIN_VALUE, Long.MAX_VALUE)
            : ThreadLocalRandom.current().nextLong();
    if (arguments.get("n") instanceof FunctionTableSubqueryArgumentExpression table) {
      if (table.hasRepartitioning() || table.outerAttrs().nonEmpty()) {
        throw arguments.invalid("The table must stand alone; use `per` for groups");
      }
      return new TableSample(table.plan(), arguments::invalid)
          .draw(k, seed, columns(arguments, "key"), columns(arguments, "per"));
    } else if (arguments.has("key") || arguments.has("per")) {
      throw arguments.invalid("`key` and `per` need a TABLE argument");
    }
    long n = arguments.constantInteger("n", 0, Long.MAX_VALUE);
    Attribute position = Trees.attribute("pos", DataTypes.LongType, false);
    Expression id = ShuffleFunctions.index(position, Trees.literal(n), Trees.literal(seed));
    Range positions = new Range(0, Math.min(n, k), 1, Option.empty(), seq(position), false);
    return Trees.extend(positions, List.of(Trees.alias(id, "id")));
  }

  private static List<String> columns(Arguments arguments, String name) {
    if (!arguments.has(name)) {
      return List.of();
    }
    // A comma inside backquotes belongs to a name.
    String names = arguments.constant(name, StringType.class::isInstance, "STRING").toString();
    return Stream.of(names.split(",(?=[^`]*(?:`[^`]*`[^`]*)*$)", -1)).map(String::strip).toList();
  }
}
