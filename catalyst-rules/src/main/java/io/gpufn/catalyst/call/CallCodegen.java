package io.gpufn.catalyst.call;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.kernels.column.Kind;
import io.gpufn.rows.ByKey;
import io.gpufn.rows.CallRunner;
import io.gpufn.rows.RowForm;
import io.gpufn.rows.RowForms;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** Generates the code of a {@link KernelCall}: calls to its {@link CallRunner}. */
final class CallCodegen {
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
      tableId = inputs.getLast().value().toString();
    } else {
      // As a literal, the id would make each query's code differ, and be compiled afresh.
      tableId = ctx.addReferenceObj("tableId", call.evalTableId(null), "Long") + ".longValue()";
    }
  }

  ExprCode generate(ExprCode ev) {
    String javaType = CodeGenerator.javaType(call.dataType());
    String result = ctx.freshName("result");
    String declined = RowForm.class.getName() + ".DECLINED";
    String code =
        """
        %1$s
        Object %2$s = %3$s;
        if (%2$s == %4$s) {
          %2$s = %5$s.apply(%6$s, new Object[] {%7$s});
        }
        boolean %8$s = %2$s == null;
        %9$s %10$s = %11$s;
        if (!%8$s) {
          %10$s = ((%12$s) %2$s)%13$s;
        }
        """
            .formatted(
                inputs.stream()
                    .map(input -> input.code().toString())
                    .collect(Collectors.joining("\n")),
                result,
                byKey()
                    .map(each -> inputs.get(0).isNull() + " ? " + declined + " : " + each)
                    .orElse(declined),
                declined,
                runner,
                tableId,
                boxedArguments(),
                ev.isNull(),
                javaType,
                ev.value(),
                CodeGenerator.defaultValue(call.dataType(), false),
                CodeGenerator.boxedType(javaType),
                CodeGenerator.isPrimitiveType(javaType) ? "." + javaType + "Value()" : "");
    // The code is one literal part: nothing in it is interpolated again.
    return new ExprCode(new CodeBlock(seq(code), seq()), ev.isNull(), ev.value());
  }

  private String boxedArguments() {
    List<String> boxed = new ArrayList<>();
    for (Expression argument : call.arguments()) {
      ExprCode input = inputs.get(boxed.size());
      String type = CodeGenerator.javaType(argument.dataType());
      String value =
          CodeGenerator.isPrimitiveType(type)
              ? "%s.valueOf((%s) %s)".formatted(CodeGenerator.boxedType(type), type, input.value())
              : input.value().toString();
      boxed.add("%s ? null : (Object) %s".formatted(input.isNull(), value));
    }
    return String.join(", ", boxed);
  }

  /** Code that gives a {@link ByKey} its key unboxed, if the call has that form. */
  private Optional<String> byKey() {
    String value = inputs.get(0).value().toString();
    String method =
        switch (CodeGenerator.javaType(call.arguments().get(0).dataType())) {
          case "byte", "short", "int", "long" -> "ofWord((long) %s)".formatted(value);
          case "float", "double" ->
              "ofWord(%s.orderKey((double) %s))".formatted(Kind.class.getName(), value);
          case "UTF8String" -> "ofText(%s)".formatted(value);
          default -> null;
        };
    return method == null || !RowForms.isByKey(call.call())
        ? Optional.empty()
        : Optional.of(
            "((%s) %s.form(%s)).%s".formatted(ByKey.class.getName(), runner, tableId, method));
  }
}
