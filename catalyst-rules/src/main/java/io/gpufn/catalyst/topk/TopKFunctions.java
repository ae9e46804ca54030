package io.gpufn.catalyst.topk;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.calls.topk.TopKCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.topk.TopK;
import io.gpufn.kernels.topk.TopKSize;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/** {@code approx_topk} and {@code approx_topk_size}. */
public final class TopKFunctions {
  public static final SqlFunction APPROX_TOPK =
      new SqlFunction(
          TopKCalls.TOP_K,
          List.of("scores", "k"),
          List.of("recall_target", "largest", "aggregate_to_topk", "payload"),
          new SqlFunction.Help(
              """
              _FUNC_(scores, k[, recall_target, largest, aggregate_to_topk]) - Returns the k best
                scores of an array with their indices, best first.
              _FUNC_(score, k[, largest, payload]) - An aggregate: the k best scores with their
                payloads, always exact. Ties go to the smaller payload.
              Spark's own approx_top_k is another function: it counts frequent items.
              """,
              """
              * scores - an array of any orderable type. NULLs are skipped, NaN is the largest, and
                  ties go to the lower index.
              * k - a positive constant.
              * recall_target - in (0, 1]: the least mean share of the true top k. Default 0.95.
              * largest - false for the smallest. Default true.
              * aggregate_to_topk - false for each bin's winner, unsorted. Default true.
              * payload - any value to return beside each score of the aggregate.
              """,
              """
              > SELECT _FUNC_(array(3, 8, 8, 1), 2);
               [{"value":8,"index":1},{"value":8,"index":2}]
              > SELECT _FUNC_(array(3, 8, 8, 1), 1, largest => false);
               [{"value":1,"index":3}]
              > SELECT _FUNC_(id % 4, 2, payload => id) FROM range(9);
               [{"value":3,"payload":3},{"value":3,"payload":7}]
              """),
          TopKFunctions::topK);

  public static final SqlFunction APPROX_TOPK_SIZE =
      new SqlFunction(
          TopKCalls.SIZE,
          List.of("n", "k", "recall_target"),
          List.of("rank", "input_size_override"),
          new SqlFunction.Help(
              """
              _FUNC_(n, k, recall_target[, rank[, input_size_override]]) - Returns the number of bins
                that an approximate top k of n scores needs, by XLA's rule.
              """,
              """
              * n, k, recall_target - the number of scores, and approx_topk's arguments.
              * rank - the input's number of dimensions; approx_topk uses 2. Default 1.
              * input_size_override - the size of the whole input if n is a part. Default -1, none.
              """,
              """
              > SELECT _FUNC_(1048576, 100, 0.95);
               {"size":2048,"log2_reduction":9}
              """),
          TopKFunctions::size);

  private TopKFunctions() {}

  private static Expression topK(Arguments arguments) {
    int k = (int) arguments.constantInteger("k", 1, Integer.MAX_VALUE);
    double recall = arguments.constantNumber("recall_target", TopKCalls.DEFAULT_RECALL);
    if (!((float) recall > 0 && recall <= 1)) {
      throw arguments.outOfRange("recall_target", "(0, 1]", recall);
    }
    DataType given = arguments.get("scores").dataType();
    if (!(given instanceof ArrayType || (given instanceof NullType && !arguments.has("payload")))) {
      return aggregate(arguments, k);
    } else if (arguments.has("payload")) {
      throw arguments.invalid("An array's scores come with their indices, and take no `payload`");
    }
    Expression scores =
        arguments.array(
            "scores",
            type -> RowOrdering.isOrderable(type) && Layout.supports(type),
            "ARRAY<ORDERABLE>");
    TopK topK =
        new TopK(
            k,
            (float) recall,
            arguments.flag("largest", true),
            arguments.flag("aggregate_to_topk", true));
    return KernelCall.of(TopKCalls.topK(topK, (ArrayType) scores.dataType()), scores);
  }

  private static Expression aggregate(Arguments arguments, int k) {
    if (!arguments.flag("aggregate_to_topk", true)) {
      throw arguments.invalid("`aggregate_to_topk` can be false only for an array");
    }
    Expression score =
        arguments.typed(
            "scores", type -> RowOrdering.isOrderable(type) && Layout.supports(type), "ORDERABLE");
    // Spark cannot write a field of no type to most formats.
    Expression payload =
        arguments.has("payload")
            ? arguments.typed("payload", Layout::supports, "a type other than VARIANT or INTERVAL")
            : Trees.nullOf(DataTypes.IntegerType);
    return new TopKAggregate(k, arguments.flag("largest", true), seq(score, payload), 0, 0);
  }

  private static Expression size(Arguments arguments) {
    List<Expression> inputs =
        List.of(
            arguments.integer("n"),
            arguments.integer("k"),
            Trees.cast(
                arguments.typed("recall_target", Types::isNumber, "NUMERIC"), DataTypes.FloatType),
            arguments.has("rank") ? arguments.integer("rank") : Trees.literal(1),
            arguments.has("input_size_override")
                ? arguments.integer("input_size_override")
                : Trees.literal(-1));
    DataType[] types = inputs.stream().map(Expression::dataType).toArray(DataType[]::new);
    return KernelCall.of(
        Call.of(TopKCalls.SIZE, new TopKSize(), TopKCalls.SIZE_TYPE, types), inputs);
  }
}
