package io.gpufn.udf;

import io.gpufn.bridge.Types;
import io.gpufn.calls.onehot.OneHotCalls;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Unknown;
import java.util.List;
import org.apache.spark.sql.types.DataType;

/** {@code one_hot(x)} as dense arrays. {@code xType} may be an array of any nesting. */
public final class OneHotUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  /** Encodes integers below {@code depth}. */
  public OneHotUdf(DataType xType, int depth, Unknown unknown) {
    super(OneHotCalls.dense(checked(xType, depth), new Classes(depth, unknown)));
  }

  /** Encodes labels, in the order given. */
  public OneHotUdf(DataType xType, List<?> labels, Unknown unknown) {
    super(
        OneHotCalls.dense(xType, Classes.ofLabels(unknown))
            .withTable(Constants.vocabulary(OneHotCalls.ONE_HOT, Types.innermost(xType), labels)));
  }

  private static DataType checked(DataType xType, int depth) {
    if (depth < 1 || depth > Limits.MAX_DENSE_DEPTH) {
      throw new InvalidInputException("depth", "be in [1, " + Limits.MAX_DENSE_DEPTH + "]", depth);
    }
    if (!Types.isInteger(Types.innermost(xType))) {
      throw new InvalidInputException("xType", "hold integers", xType.sql());
    }
    return xType;
  }
}
