package io.gpufn.catalyst.scan;

import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.tree.Trees;
import io.gpufn.kernels.scan.PrefixScan;
import io.gpufn.kernels.scan.ScanOp;
import io.gpufn.kernels.scan.ScanOption;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DecimalType$;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import scala.Option;

/** Checks the arguments of a scan and works out its types. */
final class ScanSignature {
  private final Arguments arguments;
  private final Map<ScanOption, Expression> options = new EnumMap<>(ScanOption.class);
  private final boolean ofArray;
  private final DataType element;
  private final DataType resultType;
  private final PrefixScan scan;
  private final List<Expression> inputs = new ArrayList<>();

  /**
   * Reads the call.
   *
   * @param ofArray whether {@code x} is an array of elements, rather than one
   */
  ScanSignature(Arguments arguments, Expression x, boolean ofArray) {
    this.arguments = arguments;
    this.ofArray = ofArray;
    ScanOp op = arguments.word("op", ScanOp.SUM);
    for (ScanOption option : ScanOption.values()) {
      if (arguments.has(option.argumentName())) {
        options.put(option, arguments.get(option.argumentName()));
      }
    }
    Optional<String> conflict = ScanCalls.conflict(op, options.keySet());
    if (conflict.isPresent()) {
      throw arguments.invalid(conflict.get());
    }
    element = ofArray ? ((ArrayType) x.dataType()).elementType() : x.dataType();
    resultType = op.picks() ? pickType(op) : arithmeticType(op);
    boolean floating = !op.picks() && resultType instanceof DoubleType;
    // As for SUM, an interval never wraps.
    boolean refuseOverflow = SQLConf.get().ansiEnabled() || resultType instanceof AnsiIntervalType;
    scan =
        new PrefixScan(
            op,
            floating,
            Set.copyOf(options.keySet()),
            arguments.flag("exclusive", false),
            arguments.flag("reverse", false),
            refuseOverflow);
    inputs.add(op.picks() ? x : operand(x));
    options.forEach((option, value) -> inputs.add(input(option, value)));
  }

  PrefixScan scan() {
    return scan;
  }

  /** The type of each running value. */
  DataType resultType() {
    return resultType;
  }

  /** The arguments of {@link PrefixScan}. */
  List<Expression> inputs() {
    return inputs;
  }

  private DataType pickType(ScanOp op) {
    if (!Layout.supports(element) || (op != ScanOp.FILL && !RowOrdering.isOrderable(element))) {
      throw arguments.wrongType("x", "ORDERABLE");
    }
    return element;
  }

  private DataType arithmeticType(ScanOp op) {
    boolean plainSum = op == ScanOp.SUM && !options.containsKey(ScanOption.WEIGHT);
    boolean intervals = plainSum && element instanceof DayTimeIntervalType;
    if (!intervals && !Types.isNumber(element)) {
      throw arguments.wrongType("x", ofArray ? "ARRAY<NUMERIC>" : "NUMERIC");
    }
    List<DataType> types = new ArrayList<>(List.of(element));
    options.forEach((option, value) -> {
      DataType type = perElement(option, value.dataType());
      if (option != ScanOption.RESET && !(type instanceof NullType)) {
        if (intervals ? !(type instanceof DayTimeIntervalType) : !Types.isNumber(type)) {
          throw arguments.wrongType(option.argumentName(), intervals ? element.sql() : "NUMERIC");
        }
        types.add(type);
      }
    });
    if (intervals) {
      return element;
    } else if (types.stream().allMatch(Types::isInteger)) {
      return DataTypes.LongType;
    } else if (plainSum
        && element instanceof DecimalType decimal
        && types.stream().allMatch(type -> type instanceof DecimalType || Types.isInteger(type))) {
      // The type of SUM, with more decimals only if an option has them.
      int scale =
          types.stream()
              .mapToInt(type -> type instanceof DecimalType other ? other.scale() : 0)
              .max()
              .orElse(0);
      return DecimalType$.MODULE$.bounded(
          decimal.precision() + 10 + scale - decimal.scale(), scale);
    }
    return DataTypes.DoubleType;
  }

  /** A weight or a reset may have one value per element. */
  private DataType perElement(ScanOption option, DataType type) {
    boolean mayBeArray = ofArray && (option == ScanOption.WEIGHT || option == ScanOption.RESET);
    return mayBeArray && type instanceof ArrayType array ? array.elementType() : type;
  }

  private Expression input(ScanOption option, Expression value) {
    if (option == ScanOption.RESET) {
      DataType type = perElement(option, value.dataType());
      if (!(type instanceof BooleanType || type instanceof NullType)) {
        throw arguments.wrongType("reset", "BOOLEAN");
      }
      return value;
    }
    if (scan.op().picks()) {
      return asElement(value);
    }
    return resultType instanceof DecimalType ? Trees.cast(value, resultType) : operand(value);
  }

  /** Kernels widen integers and floats themselves, but know nothing of a decimal's scale. */
  private Expression operand(Expression value) {
    boolean asItIs =
        !(Types.innermost(value.dataType()) instanceof DecimalType decimal)
            || (resultType instanceof DecimalType sum && sum.scale() == decimal.scale());
    return asItIs
        ? value
        : Trees.cast(value, Types.nested(resultType, Types.nesting(value.dataType())));
  }

  /** min, max and fill keep the elements' type, so {@code initial} must fit it without loss. */
  private Expression asElement(Expression initial) {
    DataType type = initial.dataType();
    boolean fits =
        Cast.canUpCast(type, element)
            && (type instanceof StringType || !(element instanceof StringType));
    if (!fits && initial.foldable() && Types.isNumber(type) && Types.isNumber(element)) {
      Option<String> zone = Option.empty();
      Expression there = new Cast(initial, element, zone, EvalMode.TRY());
      fits =
          Objects.equals(
              new Cast(there, type, zone, EvalMode.TRY()).eval(null), initial.eval(null));
    }
    if (!fits && !(type instanceof NullType)) {
      throw arguments.wrongType("initial", element.sql());
    }
    return Trees.cast(initial, element);
  }
}
