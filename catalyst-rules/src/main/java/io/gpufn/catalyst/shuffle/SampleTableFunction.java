package io.gpufn.catalyst.shuffle;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.shuffle.ShuffleCalls;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.function.SqlTableFunction;
import io.gpufn.catalyst.tree.Trees;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/** {@code shuffle_sample} in a FROM clause. */
public final class SampleTableFunction {
  public static final SqlTableFunction SHUFFLE_SAMPLE =
      new SqlTableFunction(
          ShuffleCalls.SAMPLE,
          List.of("n", "k"),
          List.of("seed"),
          new SqlFunction.Help(
              """
              _FUNC_(n, k[, seed]) - Returns k distinct values of 0..n-1 as rows (pos, id).
              """,
              """
              * n - the size of the range.
              * k - the number of rows, if there are that many.
              * seed - an integer. Without one, each query draws afresh.
              """,
              """
              > SELECT count(DISTINCT id) FROM _FUNC_(100000000, 1000, 42);
               1000
              """),
          SampleTableFunction::build);

  private SampleTableFunction() {}

  private static LogicalPlan build(Arguments arguments) {
    long k = arguments.constantInteger("k", 0, Long.MAX_VALUE);
    long seed =
        arguments.has("seed")
            ? arguments.constantInteger("seed", Long.MIN_VALUE, Long.MAX_VALUE)
            : ThreadLocalRandom.current().nextLong();
    long n = arguments.constantInteger("n", 0, Long.MAX_VALUE);
    Attribute position = Trees.attribute("pos", DataTypes.LongType, false);
    Expression id = ShuffleFunctions.index(position, Trees.literal(n), Trees.literal(seed));
    Range positions = new Range(0, Math.min(n, k), 1, Option.empty(), seq(position), false);
    return Trees.extend(positions, List.of(Trees.alias(id, "id")));
  }
}
