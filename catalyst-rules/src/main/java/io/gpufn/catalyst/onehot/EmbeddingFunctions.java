package io.gpufn.catalyst.onehot;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Errors;
import io.gpufn.bridge.Types;
import io.gpufn.calls.onehot.EmbeddingCalls;
import io.gpufn.catalyst.Settings;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.table.TableArgument;
import io.gpufn.catalyst.table.TableRecipe;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/** {@code one_hot_matmul} and its transpose, {@code one_hot_scatter_add}. */
public final class EmbeddingFunctions {
  public static final SqlFunction ONE_HOT_MATMUL =
      new SqlFunction(
          EmbeddingCalls.MATMUL,
          List.of("index", "weights"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(index, weights) - Returns one_hot(index) times a matrix, which is the matrix's
                row `index`: an embedding lookup.
              """,
              """
              * index - an integer, or an array of them at any nesting.
              * weights - a constant array of arrays, or a subquery of (index, vector).
              """,
              """
              > SELECT _FUNC_(1, array(array(1, 2), array(3, 4)));
               [3.0,4.0]
              """),
          EmbeddingFunctions::matmul);

  public static final SqlFunction ONE_HOT_SCATTER_ADD =
      new SqlFunction(
          ScatterAddAggregate.NAME,
          List.of("index", "vector", "depth"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(index, vector, depth) - An aggregate: for each index below depth, the sum of its
                vectors. It is the gradient of one_hot_matmul with respect to the weights.
              """,
              """
              * index - an integer in 0..depth-1.
              * vector - an array of numbers, of the same length in every row.
              * depth - a constant: the number of rows of the result.
              """,
              """
              > SELECT _FUNC_(id % 2, array(1, id), 3) FROM range(4);
               [[2.0,2.0],[2.0,4.0],[0.0,0.0]]
              """),
          EmbeddingFunctions::scatterAdd);

  private EmbeddingFunctions() {}

  private static boolean isVector(DataType type) {
    return type instanceof ArrayType array && Types.isNumber(array.elementType());
  }

  private static Expression matmul(Arguments arguments) {
    Expression index =
        arguments.typed("index", type -> Types.isInteger(Types.innermost(type)), "INTEGRAL");
    String wanted = "ARRAY<ARRAY<NUMERIC>>";
    TableArgument source = TableArgument.of(arguments, "weights", wanted);
    List<Expression> inputs = new ArrayList<>(source.columns());
    Expression vectors = inputs.getLast();
    boolean packed =
        inputs.size() == 1
            && vectors.dataType() instanceof ArrayType matrix
            && isVector(matrix.elementType());
    if (!packed
        && !(inputs.size() == 2
            && Types.isInteger(inputs.get(0).dataType())
            && isVector(vectors.dataType()))) {
      throw source.isSubquery()
          ? arguments.invalid(
              "The subquery in `weights` must return an integer index and an array of numbers")
          : arguments.wrongType("weights", wanted);
    }
    DataType vector = EmbeddingCalls.vectorType(Types.innermost(vectors.dataType()));
    inputs.set(inputs.size() - 1, Trees.cast(vectors, Types.nested(vector, packed ? 1 : 0)));
    return source
        .attach(new WeightsRecipe(), inputs)
        .call(EmbeddingCalls.matmul(index.dataType(), vector), index);
  }

  record WeightsRecipe() implements TableRecipe {
    @Override
    public Table build(List<Column> columns) {
      Column first = columns.get(0);
      if (columns.size() == 1 && (first.size() != 1 || first.isNull(0))) {
        throw Errors.invalidValue(
            EmbeddingCalls.MATMUL, "`weights` must be exactly one matrix, and not NULL");
      }
      return columns.size() == 1
          ? EmbeddingCalls.weights(first.elements())
          : EmbeddingCalls.weights(first, columns.get(1));
    }
  }

  private static Expression scatterAdd(Arguments arguments) {
    Expression vector = arguments.array("vector", Types::isNumber, "ARRAY<NUMERIC>");
    if (Types.innermost(vector.dataType()) instanceof DecimalType) {
      vector = Trees.cast(vector, Types.nested(DataTypes.DoubleType, 1));
    }
    int depth = (int) arguments.constantInteger("depth", 1, Limits.MAX_VALUE_BYTES / Double.BYTES);
    return new ScatterAddAggregate(
        depth,
        Settings.BACKEND.get() == Settings.Backend.GPU,
        seq(arguments.integer("index"), vector),
        0,
        0);
  }
}
