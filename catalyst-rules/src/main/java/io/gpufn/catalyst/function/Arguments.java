package io.gpufn.catalyst.function;

import static io.gpufn.catalyst.tree.Scala.list;
import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.Types;
import io.gpufn.catalyst.tree.Scala;
import io.gpufn.catalyst.tree.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.FunctionSignature;
import org.apache.spark.sql.catalyst.plans.logical.InputParameter;
import org.apache.spark.sql.catalyst.plans.logical.NamedParametersSupport;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import scala.Option;
import scala.collection.immutable.Seq;

/** A call's arguments by name. Each accessor refuses a bad one with Spark's own error condition. */
public final class Arguments {
  /** Ends the name of a struct's only field to make the struct a named argument. */
  public static final String NAMED = " =>";

  private static final Expression NOT_GIVEN = Trees.nullOf(DataTypes.NullType);
  private static final int MAX_ARGUMENT_TEXT = 200;
  private static final Map<String, String> OTHER_NAMES = Map.of("score", "scores", "array", "n");

  private final String function;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Expression> given = new HashMap<>();
  private final String text;

  @SuppressWarnings("ReferenceEquality") // A NULL that the user wrote is equal to NOT_GIVEN.
  Arguments(
      String function, List<String> required, List<String> optional, Seq<Expression> written) {
    this.function = function;
    List<InputParameter> parameters = new ArrayList<>();
    required.forEach(name -> parameters.add(new InputParameter(name, Option.empty())));
    optional.forEach(name -> parameters.add(new InputParameter(name, Option.apply(NOT_GIVEN))));
    parameters.forEach(parameter -> names.add(parameter.name()));
    Seq<Expression> unpacked = Scala.transform(written, Arguments::unpack);
    Seq<Expression> inOrder =
        NamedParametersSupport.defaultRearrange(
            new FunctionSignature(seq(parameters)),
            Scala.transform(unpacked, this::withUsualName),
            function,
            SQLConf.get().resolver());
    for (int i = 0; i < names.size(); i++) {
      Expression argument = inOrder.apply(i);
      if (argument != NOT_GIVEN) {
        // A table function gets a session variable under an alias.
        given.put(names.get(i), argument instanceof Alias alias ? alias.child() : argument);
      }
    }
    text =
        list(unpacked).stream()
            .map(Arguments::text)
            .collect(Collectors.joining(", ", function + "(", ")"));
  }

  /**
   * DataFrame APIs have no public way to name an argument; ours pass {@code named_struct('op =>',
   * x)}.
   */
  private static Expression unpack(Expression argument) {
    if (argument instanceof CreateNamedStruct struct
        && struct.children().size() == 2
        && struct.children().head() instanceof Literal name
        && String.valueOf(name.value()).endsWith(NAMED)) {
      return new NamedArgumentExpression(
          StringUtils.substringBeforeLast(name.value().toString(), NAMED),
          struct.children().last());
    }
    return argument;
  }

  /** One parameter has another name in another form of its function. */
  private Expression withUsualName(Expression argument) {
    if (argument instanceof NamedArgumentExpression named) {
      String usual = OTHER_NAMES.get(named.key().toLowerCase(Locale.ROOT));
      if (names.contains(usual)) {
        return new NamedArgumentExpression(usual, named.value());
      }
    }
    return argument;
  }

  private static String text(Expression argument) {
    return argument instanceof NamedArgumentExpression named
        ? named.key() + " => " + text(named.value())
        : StringUtils.abbreviate(
            org.apache.spark.sql.catalyst.util.package$.MODULE$.toPrettySQL(argument, false),
            MAX_ARGUMENT_TEXT);
  }

  public String function() {
    return function;
  }

  /** The call as it names a column. */
  public String text() {
    return text;
  }

  public boolean has(String name) {
    return given.containsKey(name);
  }

  public Expression get(String name) {
    return Objects.requireNonNull(given.get(name), name);
  }

  /** An argument whose type passes a test; {@code wanted} describes the types that do. */
  public Expression typed(String name, Predicate<DataType> test, String wanted) {
    if (!test.test(get(name).dataType())) {
      throw wrongType(name, wanted);
    }
    return get(name);
  }

  public Expression integer(String name) {
    return typed(name, Types::isInteger, "INTEGRAL");
  }

  /** An array whose elements pass a test. An untyped NULL counts as an array. */
  public Expression array(String name, Predicate<DataType> elements, String wanted) {
    return get(name).dataType() instanceof NullType
        ? Trees.cast(get(name), Types.nested(DataTypes.IntegerType, 1))
        : typed(
            name,
            type -> type instanceof ArrayType array && elements.test(array.elementType()),
            wanted);
  }

  /**
   * The value, in Catalyst's internal form, of an argument that must be a constant and not NULL.
   */
  public Object constant(String name, Predicate<DataType> test, String wanted) {
    Expression argument = typed(name, test.or(type -> type instanceof NullType), wanted);
    if (!argument.foldable()) {
      throw notConstant(name, wanted);
    }
    Object value = argument.eval(null);
    if (value == null) {
      throw mismatch("UNEXPECTED_NULL", Map.of("exprName", quoted(name)));
    }
    return value;
  }

  public long constantInteger(String name, long min, long max) {
    long value = ((Number) constant(name, Types::isInteger, "INTEGRAL")).longValue();
    if (value < min || value > max) {
      throw outOfRange(name, "[" + min + ", " + max + "]", value);
    }
    return value;
  }

  public double constantNumber(String name, double otherwise) {
    if (!has(name)) {
      return otherwise;
    }
    Object value = constant(name, Types::isNumber, "NUMERIC");
    return value instanceof Decimal decimal ? decimal.toDouble() : ((Number) value).doubleValue();
  }

  public boolean flag(String name, boolean otherwise) {
    return has(name)
        ? (Boolean) constant(name, BooleanType.class::isInstance, "BOOLEAN")
        : otherwise;
  }

  /** One of an enum's constants, written in any case. */
  public <E extends Enum<E>> E word(String name, E otherwise) {
    if (!has(name)) {
      return otherwise;
    }
    String word = constant(name, StringType.class::isInstance, "STRING").toString();
    List<E> choices = List.of(otherwise.getDeclaringClass().getEnumConstants());
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(word)) {
        return choice;
      }
    }
    String valid =
        choices.stream()
            .map(choice -> "'" + choice.name().toLowerCase(Locale.ROOT) + "'")
            .collect(Collectors.joining(", "));
    throw mismatch(
        "INVALID_ARG_VALUE",
        Map.of(
            "inputName",
            quoted(name),
            "requireType",
            "\"STRING\"",
            "validValues",
            valid,
            "inputValue",
            "'" + word + "'"));
  }

  public RuntimeException wrongType(String name, String wanted) {
    return mismatch(
        "UNEXPECTED_INPUT_TYPE",
        Map.of(
            "paramIndex",
            quoted(name),
            "requiredType",
            "\"" + wanted + "\"",
            "inputSql",
            "\"" + text(get(name)) + "\"",
            "inputType",
            "\"" + get(name).dataType().sql() + "\""));
  }

  public RuntimeException notConstant(String name, String wanted) {
    return mismatch(
        "NON_FOLDABLE_INPUT",
        Map.of(
            "inputName",
            quoted(name),
            "inputType",
            "\"" + wanted + "\"",
            "inputExpr",
            "\"" + text(get(name)) + "\""));
  }

  public RuntimeException outOfRange(String name, String range, Object value) {
    return mismatch(
        "VALUE_OUT_OF_RANGE",
        Map.of("exprName", quoted(name), "valueRange", range, "currentValue", value.toString()));
  }

  /** Any other fault of the call. */
  public RuntimeException invalid(String problem) {
    return invalid(text, problem);
  }

  /** As {@link #invalid(String)}, for a call whose arguments are gone. */
  public static RuntimeException invalid(String call, String problem) {
    return mismatch(call, "TYPE_CHECK_FAILURE_WITH_HINT", Map.of("msg", problem, "hint", ""));
  }

  /** Throws one of Spark's DATATYPE_MISMATCH conditions; the return type lets callers say so. */
  public RuntimeException mismatch(String condition, Map<String, String> details) {
    return mismatch(text, condition, details);
  }

  private static RuntimeException mismatch(
      String call, String condition, Map<String, String> details) {
    Map<String, String> parameters = new HashMap<>(details);
    parameters.put("sqlExpr", "\"" + call + "\"");
    // AnalysisException is checked in Java only.
    return ExceptionUtils.rethrow(
        new AnalysisException(
            "DATATYPE_MISMATCH." + condition, Scala.map(parameters), CurrentOrigin.get()));
  }

  private static String quoted(String name) {
    return "`" + name + "`";
  }
}
