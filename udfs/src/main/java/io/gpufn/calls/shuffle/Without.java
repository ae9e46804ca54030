package io.gpufn.calls.shuffle;

import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;

/** Each list without the elements that are in a second list. NULL excludes nothing. */
record Without(KeyType elements) implements HostKernel {
  @Override
  public Column run(Column... arguments) {
    Column lists = arguments[0];
    Column excluded = arguments[1];
    ColumnBuilder kept = ColumnBuilder.like(lists, lists.size());
    for (int row = 0; row < lists.size(); row++) {
      if (lists.isNull(row)) {
        kept.appendNull();
        continue;
      }
      KeySet set =
          KeySet.of(
              elements.encode(excluded.elements().slice(excluded.start(row), excluded.end(row))),
              null);
      Column values = lists.elements().slice(lists.start(row), lists.end(row));
      Column found = Lookup.CONTAINS.kernel(() -> set).run(elements.encode(values));
      for (int i = 0; i < values.size(); i++) {
        if (found.isNull(i) || found.bits(i) == 0) {
          kept.child(0).append(values, i);
        }
      }
      kept.endRow();
    }
    return kept.build();
  }
}
