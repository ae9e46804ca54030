package io.gpufn.udf;

import io.gpufn.calls.onehot.OneHotCalls;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** {@code one_cold(scores)}. {@code scoresType} may be an array of any nesting. */
public final class OneColdUdf extends KernelUdf.Unary {
  private static final long serialVersionUID = 1;

  /** Returns positions. */
  public OneColdUdf(ArrayType scoresType) {
    super(OneHotCalls.cold(scoresType, null));
  }

  /** Returns labels. */
  public OneColdUdf(ArrayType scoresType, DataType labelType, List<?> labels) {
    super(
        OneHotCalls.cold(scoresType, labelType)
            .withTable(Constants.vocabulary(OneHotCalls.ONE_COLD, labelType, labels)));
  }
}
