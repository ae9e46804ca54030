package io.gpufn.kernels.onehot;

import io.gpufn.kernels.InvalidInputException;
import io.gpufn.kernels.Kernel;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.device.CudaFunction;
import io.gpufn.kernels.device.DeviceColumn;
import io.gpufn.kernels.device.DeviceColumns;
import io.gpufn.kernels.device.DeviceScope;
import io.gpufn.kernels.lut.CuckooTable;
import java.util.BitSet;
import java.util.function.Supplier;

/**
 * The class of each value, at any nesting, as an INT: the compact form of a one-hot value.
 *
 * @param nullForNoClass whether "no class" is NULL, as users see it, or {@link #NO_CLASS}, which
 *     keeps it apart from a NULL input
 */
public record ClassIndex(Classes classes, boolean nullForNoClass) implements Operation {
  /** Turns the compact form's {@link #NO_CLASS} into NULL. */
  public static final ClassIndex VISIBLE =
      new ClassIndex(new Classes(Integer.MAX_VALUE, Unknown.ZEROS), true);

  public static final int NO_CLASS = -1;
  private static final CudaFunction CLASS_INDEX = new CudaFunction("onehot", "class_index");

  @Override
  public Batching batching() {
    return Batching.IF_COLUMNAR;
  }

  @Override
  public Kernel kernel(Supplier<Table> table) {
    CuckooTable labels = classes.hasLabels() ? ((Vocabulary) table.get()).classes() : null;
    int known = classes.known(table);
    int unknownIndex = classes.unknown() == Unknown.EXTRA ? known : NO_CLASS;
    boolean refuse = classes.unknown() == Unknown.ERROR;
    return new Kernel() {
      @Override
      public Column run(Column... x) {
        return x[0].mapInner(x[0].nesting(), this::index);
      }

      private Column index(Column x) {
        Column found = labels == null ? x : labels.get(x);
        int[] indices = new int[x.size()];
        BitSet nulls = Column.nullInAny(x);
        for (int row = 0; row < indices.length; row++) {
          long index = found.isNull(row) ? NO_CLASS : found.bits(row);
          if ((index < 0 || index >= known) && !x.isNull(row)) {
            if (refuse) {
              String allowed = labels == null ? "in [0, " + known + ")" : "one of the labels";
              throw new InvalidInputException(
                  "x",
                  "be " + allowed + " unless `unknown` is 'zeros' or 'extra'",
                  x.slice(row, row + 1));
            }
            index = unknownIndex;
            nulls.set(row, nullForNoClass && index == NO_CLASS);
          }
          indices[row] = (int) index;
        }
        return Column.flat(Kind.INT, indices.length, indices, nulls);
      }

      @Override
      public DeviceColumn launch(DeviceScope scope, DeviceColumn... x) {
        return DeviceColumns.mapInner(scope, x[0], x[0].nesting(), inner -> index(scope, inner));
      }

      private DeviceColumn index(DeviceScope scope, DeviceColumn x) {
        DeviceColumn found = labels == null ? x : labels.get(scope, x);
        DeviceColumn out = DeviceColumns.flat(scope, Kind.INT, x.size(), true);
        scope.forEach(
            CLASS_INDEX,
            x.size(),
            x,
            found,
            known,
            refuse,
            unknownIndex,
            nullForNoClass,
            out,
            scope.faultFlag());
        scope.declineOnFault();
        return out;
      }
    };
  }
}
