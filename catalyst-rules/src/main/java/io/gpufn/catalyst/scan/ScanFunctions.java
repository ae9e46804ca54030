package io.gpufn.catalyst.scan;

import static io.gpufn.catalyst.tree.Scala.seq;

import io.gpufn.calls.scan.ScanCalls;
import io.gpufn.catalyst.call.KernelCall;
import io.gpufn.catalyst.function.Arguments;
import io.gpufn.catalyst.function.SqlFunction;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NullType;

/** {@code prefix_scan}. */
public final class ScanFunctions {
  public static final SqlFunction PREFIX_SCAN =
      new SqlFunction(
          ScanCalls.SCAN,
          List.of("x"),
          List.of("op", "weight", "initial", "reset", "floor", "cap", "exclusive", "reverse"),
          new SqlFunction.Help(
              """
              _FUNC_(x[, op, weight, initial, reset, floor, cap, exclusive, reverse]) - Returns the
                running value at each element of an array or, with OVER (... ORDER BY ...), at each row.
                A NULL element carries the value over.
              """,
              """
              * x - an array, or with OVER any value.
              * op - 'sum' (default), 'product', 'min', 'max', or 'fill' for the last non-NULL.
              * weight - makes a sum y[i] = x[i] + weight[i] * y[i-1]. A number, or an array of them.
              * initial - the value before the first element and before each reset.
              * reset - where true, the scan starts afresh. A boolean, or an array of them.
              * floor, cap - bounds on each step of an unweighted sum.
              * exclusive - whether each element gets the value before it. Default false.
              * reverse - whether to scan from the end. Default false.
              """,
              """
              > SELECT _FUNC_(array(1, 2, 3));
               [1,3,6]
              > SELECT _FUNC_(array(4, -9, 3, 5, -2), floor => 0);
               [4,0,3,8,6]
              > SELECT _FUNC_(array(8, 0, 0), weight => 0.5);
               [8.0,4.0,2.0]
              > SELECT _FUNC_(array('a', NULL, 'b', NULL), 'fill');
               ["a","a","b","b"]
              > SELECT _FUNC_(id, weight => 10) OVER (ORDER BY id) FROM range(1, 4);
               1
               12
               123
              """),
          ScanFunctions::build);

  private ScanFunctions() {}

  private static Expression build(Arguments arguments) {
    Expression x = arguments.get("x");
    if (x instanceof WindowArgument
        || !(x.dataType() instanceof ArrayType || x.dataType() instanceof NullType)) {
      ScanSignature window = new ScanSignature(arguments, WindowArgument.unwrap(x), false);
      return new ScanWindowFunction(
          new RunningValue(ScanCalls.SCAN, window.scan(), window.resultType(), false),
          seq(window.inputs()));
    }
    ScanSignature signature =
        new ScanSignature(arguments, arguments.array("x", type -> true, "ARRAY"), true);
    DataType[] types =
        signature.inputs().stream().map(Expression::dataType).toArray(DataType[]::new);
    return KernelCall.of(
        ScanCalls.scan(signature.scan(), signature.resultType(), types), signature.inputs());
  }
}
