package io.gpufn.calls.onehot;

import io.gpufn.bridge.Layout;
import io.gpufn.kernels.Chain;
import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.LabelAt;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.onehot.Vocabulary;
import io.gpufn.rows.ByClass;
import java.util.function.Supplier;

/** The row of a {@link Vocabulary} of weights for each index, at any nesting. */
record Embedding() implements Operation, ByClass.Source {
  private static final Classes ROWS = Classes.ofLabels(Unknown.ERROR);

  @Override
  public Kernel kernel(Supplier<Table> table) {
    Kernel gather = new Chain(new ClassIndex(ROWS, false), new LabelAt()).kernel(table);
    return new Kernel() {
      @Override
      public Column run(Column... arguments) {
        try {
          return gather.run(arguments);
        } catch (InvalidInputException e) {
          throw e.value() instanceof Column index
              ? new InvalidInputException("index", "be the index of a row of `weights`", index)
              : e;
        }
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... arguments) {
        return gather.launch(scope, arguments);
      }
    };
  }

  @Override
  public ByClass.Results results(Supplier<Table> table, Layout result) {
    Column vectors = ((Vocabulary) table.get()).labels();
    Column weights = vectors.elements();
    Layout layout = result.child(0);
    // Rows have one length, so their offsets, a cache miss each, need no reading.
    int width = weights.size() / Math.max(1, vectors.size());
    return new ByClass.Results(
        ROWS,
        (long) width * weights.kind().width(),
        row -> layout.array(weights, row * width, (row + 1) * width));
  }
}
