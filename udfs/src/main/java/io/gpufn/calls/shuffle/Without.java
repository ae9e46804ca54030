package io.gpufn.calls.shuffle;

import io.gpufn.calls.lut.KeyType;
import io.gpufn.kernels.HostKernel;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.ColumnBuilder;
import io.gpufn.kernels.lut.KeySet;
import io.gpufn.kernels.lut.Lookup;
import java.util.function.IntPredicate;

/** Each list without the elements that are in a second list. NULL excludes nothing. */
record Without(KeyType elements) implements HostKernel {
  /** Searching this many costs less than building a table of them. */
  private static final int MAX_SEARCHED = 8;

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
      Column values = lists.elements().slice(lists.start(row), lists.end(row));
      IntPredicate isExcluded =
          membership(
              elements.encode(values),
              elements.encode(excluded.elements().slice(excluded.start(row), excluded.end(row))));
      for (int i = 0; i < values.size(); i++) {
        if (values.isNull(i) || !isExcluded.test(i)) {
          kept.child(0).append(values, i);
        }
      }
      kept.endRow();
    }
    return kept.build();
  }

  private static IntPredicate membership(Column keys, Column members) {
    if (members.size() <= MAX_SEARCHED) {
      return key -> {
        int member = 0;
        while (member < members.size() && !members.same(member, keys, key)) {
          member++;
        }
        return member < members.size();
      };
    }
    KeySet set = KeySet.of(members, null);
    Column found = Lookup.CONTAINS.kernel(() -> set).run(keys);
    return key -> found.bits(key) != 0;
  }
}
