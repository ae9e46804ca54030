package io.gpufn.catalyst;

import io.gpufn.catalyst.function.SqlFunction;
import io.gpufn.catalyst.function.SqlTableFunction;
import io.gpufn.catalyst.lut.LookupFunctions;
import io.gpufn.catalyst.onehot.EmbeddingFunctions;
import io.gpufn.catalyst.onehot.OneHotFunctions;
import io.gpufn.catalyst.scan.ScanFunctions;
import io.gpufn.catalyst.shuffle.SampleTableFunction;
import io.gpufn.catalyst.shuffle.ShuffleFunctions;
import io.gpufn.catalyst.topk.TopKFunctions;
import java.util.List;

/** Every SQL function that gpufn adds. */
public final class Functions {
  public static final List<SqlFunction> SCALAR =
      List.of(
          LookupFunctions.IN_STATIC_LUT,
          LookupFunctions.STATIC_LUT_GET,
          OneHotFunctions.ONE_HOT,
          OneHotFunctions.ONE_COLD,
          OneHotFunctions.ONE_HOT_LABELS,
          EmbeddingFunctions.ONE_HOT_MATMUL,
          EmbeddingFunctions.ONE_HOT_SCATTER_ADD,
          ScanFunctions.PREFIX_SCAN,
          ShuffleFunctions.SHUFFLE_SAMPLE,
          ShuffleFunctions.SHUFFLE_INDEX,
          TopKFunctions.APPROX_TOPK,
          TopKFunctions.APPROX_TOPK_SIZE);

  public static final List<SqlTableFunction> TABLE = List.of(SampleTableFunction.SHUFFLE_SAMPLE);

  private Functions() {}
}
