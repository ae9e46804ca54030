package io.gpufn.catalyst.onehot;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Types;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.table.CharPadding;
import io.gpufn.catalyst.table.KeyCoercion;
import io.gpufn.catalyst.table.TableArgument;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Unknown;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** {@code one_hot}, {@code one_cold} and {@code one_hot_labels}. */
public final class OneHotFunctions {
  private enum Format {
    ARRAY,
    VECTOR,
    INDEX
  }

  public static final SqlFunction ONE_HOT =
      new SqlFunction(
          OneHotCalls.ONE_HOT,
          List.of("x", "classes"),
          List.of("unknown", "format"),
          new SqlFunction.Help(
              """
              _FUNC_(x, classes[, unknown[, format]]) - Returns the one-hot encoding of x.
              """,
              """
              * x - a class number or label, or an array of them at any nesting.
              * classes - a depth; a constant array of distinct labels; or a subquery that returns
                  labels, which are sorted, or one array of them.
              * unknown - for a value outside the classes: 'error' (default), 'zeros', or 'extra',
                  which adds a last class.
              * format - 'array' (default), 'vector' for a sparse Spark ML vector, or 'index'.
              """,
              """
              > SELECT _FUNC_(2, 4);
               [0.0,0.0,1.0,0.0]
              > SELECT _FUNC_('elm', array('ash', 'elm', 'oak'));
               [0.0,1.0,0.0]
              > SELECT _FUNC_('fir', array('ash', 'elm'), unknown => 'extra', format => 'index');
               2
              """),
          OneHotFunctions::oneHot);

  public static final SqlFunction ONE_COLD =
      new SqlFunction(
          OneHotCalls.ONE_COLD,
          List.of("scores"),
          List.of("labels"),
          new SqlFunction.Help(
              """
              _FUNC_(scores[, labels]) - Returns the position, or the label, of the first largest
                score. It is NULL for a row that is empty, all NULL or all zero, or holds NaN.
              """,
              """
              * scores - an array of numbers, or an array of those at any nesting.
              * labels - as `classes` of one_hot. A row may be one longer; its last class is NULL.
              """,
              """
              > SELECT _FUNC_(array(0.1, 0.7, 0.2));
               1
              > SELECT _FUNC_(array(0, 0, 1), array('ash', 'elm', 'oak'));
               oak
              """),
          OneHotFunctions::oneCold);

  public static final SqlFunction ONE_HOT_LABELS =
      new SqlFunction(
          "one_hot_labels",
          List.of("x"),
          List.of(),
          new SqlFunction.Help(
              """
              _FUNC_(x) - An aggregate: the distinct non-NULL values of x, ascending. Store it with a
                model and pass it to one_hot, so that training and scoring agree.
              """,
              """
              * x - a value of any orderable type.
              """,
              """
              > SELECT _FUNC_(tree) FROM VALUES ('oak'), ('ash'), (NULL), ('oak') AS t(tree);
               ["ash","oak"]
              """),
          arguments ->
              Labels.distinctAscending(
                  arguments.typed("x", RowOrdering::isOrderable, "ORDERABLE")));

  private OneHotFunctions() {}

  private static Expression oneHot(Arguments arguments) {
    Unknown unknown = arguments.word("unknown", Unknown.ERROR);
    Format format = arguments.word("format", Format.ARRAY);
    Expression given = arguments.get("classes");
    if (!TableArgument.isSubquery(given) && !(given.dataType() instanceof ArrayType)) {
      int most = format == Format.ARRAY ? Limits.MAX_DENSE_DEPTH : Integer.MAX_VALUE;
      int depth =
          (int) arguments.constantInteger("classes", 1, most - (unknown == Unknown.EXTRA ? 1 : 0));
      Expression x =
          arguments.typed("x", type -> Types.isInteger(Types.innermost(type)), "INTEGRAL");
      return KernelCall.of(call(arguments, format, x, new Classes(depth, unknown)), x);
    }
    Labels labels = new Labels(arguments, "classes");
    DataType type =
        KeyCoercion.commonType(
            arguments, KeyCoercion.innermost(arguments.get("x")), labels.example());
    CharPadding padding = new CharPadding(arguments.get("x"));
    Expression x =
        padding.strip(
            KeyCoercion.convert(
                arguments.get("x"), Types.nesting(arguments.get("x").dataType()), type));
    return labels
        .attach(type, padding::strip)
        .call(call(arguments, format, x, Classes.ofLabels(unknown)), x);
  }

  private static Call call(Arguments arguments, Format format, Expression x, Classes classes) {
    return switch (format) {
      case ARRAY -> OneHotCalls.dense(x.dataType(), classes);
      case INDEX -> OneHotCalls.index(x.dataType(), classes, true);
      case VECTOR -> OneHotCalls.vector(x.dataType(), classes, vectorType(arguments));
    };
  }

  /** Found by name, so that nothing else needs MLlib. */
  private static DataType vectorType(Arguments arguments) {
    try {
      return (DataType)
          Class.forName("org.apache.spark.ml.linalg.SQLDataTypes")
              .getMethod("VectorType")
              .invoke(null);
    } catch (ReflectiveOperationException e) {
      throw arguments.invalid("The format 'vector' needs Spark MLlib on the class path");
    }
  }

  private static Expression oneCold(Arguments arguments) {
    Expression scores =
        arguments.array("scores", type -> Types.isNumber(Types.innermost(type)), "ARRAY<NUMERIC>");
    if (!arguments.has("labels")) {
      return KernelCall.of(OneHotCalls.cold(scores.dataType(), null), scores);
    }
    Labels labels = new Labels(arguments, "labels");
    DataType type = KeyCoercion.commonType(arguments, labels.example(), labels.example());
    return labels
        .attach(type, UnaryOperator.identity())
        .call(OneHotCalls.cold(scores.dataType(), type), scores);
  }
}
