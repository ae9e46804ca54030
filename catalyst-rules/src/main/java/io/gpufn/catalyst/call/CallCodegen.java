package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.bridge.ByClass;
import io.gpufn.bridge.CallRunner;
import io.gpufn.bridge.Texts;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** Generates the code of a {@link KernelCall}: unboxed calls to its {@link CallRunner}. */
final class CallCodegen {
  private static final String COLUMN = Column.class.getName();

  private final KernelCall call;
  private final CodegenContext ctx;
  private final List<ExprCode> inputs = new ArrayList<>();
  private final String runner;
  private final String tableId;

  CallCodegen(KernelCall call, CodegenContext ctx) {
    this.call = call;
    this.ctx = ctx;
    call.arguments().forEach(argument -> inputs.add(argument.genCode(ctx)));
    runner = ctx.addReferenceObj("runner", call.runner(), CallRunner.class.getName());
    if (call.tableId().filter(id -> id.exists(BoundReference.class::isInstance)).isPresent()) {
      inputs.add(call.tableId().get().genCode(ctx));
      tableId = inputs.get(inputs.size() - 1).value().toString();
    } else {
      // As a literal, the id would make each query's code differ, and be compiled afresh.
      tableId = ctx.addReferenceObj("tableId", call.evalTableId(null), "Long") + ".longValue()";
    }
  }

  ExprCode generate(ExprCode ev) {
    StringBuilder code = new StringBuilder();
    inputs.forEach(input -> code.append(input.code()).append('\n'));
    DataType type = call.dataType();
    code.append("boolean %s = true;\n".formatted(ev.isNull()));
    code.append(
        "%s %s = %s;\n"
            .formatted(
                CodeGenerator.javaType(type), ev.value(), CodeGenerator.defaultValue(type, false)));
    code.append(probe(ev).or(() -> byClass(ev)).orElseGet(() -> general(ev)));
    // The code is one literal part: nothing in it is interpolated again.
    return new ExprCode(new CodeBlock(seq(code.toString()), seq()), ev.isNull(), ev.value());
  }

  private String general(ExprCode ev) {
    List<String> columns = new ArrayList<>();
    for (int i = 0; i < call.arguments().size(); i++) {
      ExprCode input = inputs.get(i);
      Optional<String> bits = bits(call.arguments().get(i).dataType(), input.value().toString());
      columns.add(
          bits.isPresent()
              ? "%s ? %s.argument(%d, null) : %2$s.argumentBits(%3$d, %s)"
                  .formatted(input.isNull(), runner, i, bits.get())
              : "%s.argument(%d, %s)".formatted(runner, i, object(input)));
    }
    String result = ctx.freshName("result");
    String javaType = CodeGenerator.javaType(call.dataType());
    boolean firstIsObject = !CodeGenerator.isPrimitiveType(call.arguments().get(0).dataType());
    String value =
        switch (javaType) {
          case "boolean" -> result + ".bits(0) != 0";
          case "byte", "short", "int", "long" -> "(%s) %s.bits(0)".formatted(javaType, result);
          case "float", "double" -> "(%s) %s.number(0)".formatted(javaType, result);
          default ->
              "(%s) %s.result(%s, %s)"
                  .formatted(
                      javaType, runner, result, firstIsObject ? object(inputs.get(0)) : "null");
        };
    return """
        %s %s = %s.run(%s, new %1$s[] {%s});
        %s = %2$s.isNull(0);
        if (!%6$s) {
          %s = %s;
        }
        """
        .formatted(
            COLUMN,
            result,
            runner,
            tableId,
            String.join(", ", columns),
            ev.isNull(),
            ev.value(),
            value);
  }

  /** Code for the first argument as tables take it: an order key, or a string. */
  private Optional<String> key() {
    DataType type = call.arguments().get(0).dataType();
    String value = inputs.get(0).value().toString();
    return switch (CodeGenerator.javaType(type)) {
      case "byte", "short", "int", "long" -> Optional.of("(long) " + value);
      case "float", "double" ->
          Optional.of("%s.orderKey((double) %s)".formatted(Kind.class.getName(), value));
      case "UTF8String" -> Optional.of(value).filter(text -> !new KeyType(type).needsEncoding());
      default -> Optional.empty();
    };
  }

  /** A membership test is cheap enough for even one-row columns to show, so it goes without. */
  private Optional<String> probe(ExprCode ev) {
    if (call.call().operation() != Lookup.CONTAINS || key().isEmpty()) {
      return Optional.empty();
    }
    String set = ctx.freshName("set");
    String test =
        call.arguments().get(0).dataType() instanceof StringType
            ? "%s.isIn(%s, %s)".formatted(Texts.class.getName(), key().get(), set)
            : "%s.contains(%s)".formatted(set, key().get());
    return Optional.of(
        """
        %s %s = (%1$s) %s.table(%s);
        if (%s) {
          %s = !%2$s.isEmpty();
        } else {
          %s = %s;
          %6$s = %2$s.hasNull() && !%7$s;
        }
        """
            .formatted(
                KeySet.class.getName(),
                set,
                runner,
                tableId,
                inputs.get(0).isNull(),
                ev.isNull(),
                ev.value(),
                test));
  }

  private Optional<String> byClass(ExprCode ev) {
    if (ByClass.sourceOf(call.call().operation()).isEmpty() || key().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        """
        Object %s = %s ? null : %s.byClass(%s).apply(%s);
        if (%1$s != null) {
          %s = false;
          %s = (%s) %1$s;
        } else {
          %s
        }
        """
            .formatted(
                ctx.freshName("direct"),
                inputs.get(0).isNull(),
                runner,
                tableId,
                key().get(),
                ev.isNull(),
                ev.value(),
                CodeGenerator.javaType(call.dataType()),
                general(ev)));
  }

  private static String object(ExprCode input) {
    return "%s ? null : (Object) %s".formatted(input.isNull(), input.value());
  }

  /** Code for a primitive's bits, as {@link Kind#get} gives them. */
  private static Optional<String> bits(DataType type, String value) {
    return switch (CodeGenerator.javaType(type)) {
      case "boolean" -> Optional.of("(%s ? 1L : 0L)".formatted(value));
      case "byte", "short", "int", "long" -> Optional.of("(long) " + value);
      case "float" -> Optional.of("(long) Float.floatToRawIntBits(%s)".formatted(value));
      case "double" -> Optional.of("Double.doubleToRawLongBits(%s)".formatted(value));
      default -> Optional.empty();
    };
  }
}
