package io.gpufn.rows;

import io.gpufn.bridge.Call;
import io.gpufn.bridge.Layout;
import io.gpufn.bridge.Types;
import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import io.gpufn.kernels.onehot.OneCold;
import io.gpufn.kernels.onehot.Vocabulary;
import io.gpufn.kernels.shuffle.SampleElements;
import io.gpufn.kernels.shuffle.ShuffleSample;
import io.gpufn.kernels.topk.TopK;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/** Which calls have a {@link RowForm}. */
public final class RowForms {
  private RowForms() {}

  /** Whether the call's form is a {@link ByKey}. */
  public static boolean isByKey(Call call) {
    Operation operation = call.operation();
    DataType key = call.argumentTypes().get(0);
    return (operation instanceof Lookup || ByClass.sourceOf(operation).isPresent())
        && (key instanceof StringType || Types.isFixedWidth(key));
  }

  static RowForm of(Call call, Supplier<Table> table) {
    Operation operation = call.operation();
    DataType first = call.argumentTypes().get(0);
    if (isByKey(call)) {
      return operation instanceof Lookup lookup
          ? lookup(lookup, call, table)
          : byClass(call, table);
    }
    Layout scores =
        first instanceof ArrayType array && Types.isFixedWidth(array.elementType())
            ? Layout.of(array.elementType())
            : null;
    return switch (operation) {
      case KeyType.Encoded encoded when encoded.operation() instanceof Lookup lookup ->
          lookup(lookup, call, table).ofEncodedKeys();
      case SampleElements(ShuffleSample positions) -> new SampleRow(call, positions);
      case ShuffleSample sample when !sample.excluding() -> new SampleRow(call, sample);
      case TopK topK when scores != null && BestOfRow.suits(scores) -> new BestOfRow(topK, scores);
      case OneCold cold when scores != null -> hottest(cold, scores, table, Integer::valueOf);
      case Chain(OneCold cold, _) when scores != null -> {
        Column labels = ((Vocabulary) table.get()).labels();
        Layout label = Layout.of(call.resultType());
        yield hottest(cold, scores, table, hot -> label.value(labels, hot));
      }
      default -> _ -> RowForm.DECLINED;
    };
  }

  private static ByKey lookup(Lookup lookup, Call call, Supplier<Table> table) {
    Layout key = Layout.of(call.argumentTypes().get(0));
    return lookup == Lookup.CONTAINS
        ? new ByKey.Membership(key, (KeySet) table.get())
        : new ByKey.Value(key, (CuckooTable) table.get(), Layout.of(call.resultType()));
  }

  private static ByKey byClass(Call call, Supplier<Table> table) {
    ByClass.Source source = ByClass.sourceOf(call.operation()).orElseThrow();
    return new ByClass(
        Layout.of(call.argumentTypes().get(0)),
        source.results(table, Layout.of(call.resultType())),
        table);
  }

  private static RowForm hottest(
      OneCold cold, Layout layout, Supplier<Table> table, IntFunction<@Nullable Object> result) {
    int labels = cold.labels(table);
    return values -> {
      if (values[0] == null) {
        return null;
      }
      Column scores = layout.column((ArrayData) values[0]);
      int hot = OneCold.position(scores, 0, scores.size(), labels);
      return hot < 0 ? null : result.apply(hot);
    };
  }
}
