package io.gpufn.kernels.onehot;

import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.device.Take;
import java.util.function.Supplier;

/** The {@link Vocabulary}'s label for each class, at any nesting; NULL for NULL. */
public record LabelAt() implements Operation {
  @Override
  public Batching batching() {
    return Batching.IF_COLUMNAR;
  }

  @Override
  public Kernel kernel(Supplier<Table> table) {
    Vocabulary vocabulary = (Vocabulary) table.get();
    long labelBytes = vocabulary.labels().bytes() / Math.max(1, vocabulary.size());
    return new Kernel() {
      @Override
      public Column run(Column... classes) {
        Limits.requireBatchFits("index", classes[0], labelBytes);
        return classes[0].mapInner(classes[0].nesting(), vocabulary.labels()::take);
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... classes) {
        DeviceColumn labels =
            scope.resident(
                vocabulary, lasting -> DeviceColumns.upload(lasting, vocabulary.labels()));
        return DeviceColumns.mapInner(
            scope, classes[0], classes[0].nesting(), inner -> Take.rows(scope, labels, inner));
      }
    };
  }
}
