package io.gpufn.kernels.shuffle;

import io.gpufn.kernels.Hashing;
import io.gpufn.kernels.column.Column;

/** The distinct values in 0..n-1 that one row excludes, as an open-addressing set. */
final class Exclusions {
  static final Exclusions NONE = new Exclusions(0);

  /** Each value plus one; 0 is an empty slot. */
  private final long[] slots;

  private int size;

  private Exclusions(int capacity) {
    slots = new long[capacity];
  }

  static Exclusions of(Column lists, int row, long n) {
    Exclusions set = new Exclusions(Math.multiplyExact(lists.length(row), 2));
    Column values = lists.elements();
    for (int i = lists.start(row); i < lists.end(row); i++) {
      long value = values.bits(i);
      if (value >= 0 && value < n && !values.isNull(i)) {
        int slot = set.slotOf(value);
        set.size += set.slots[slot] == 0 ? 1 : 0;
        set.slots[slot] = value + 1;
      }
    }
    return set;
  }

  int size() {
    return size;
  }

  boolean contains(long value) {
    return size > 0 && slots[slotOf(value)] != 0;
  }

  private int slotOf(long value) {
    int slot = Hashing.below(Hashing.mix(value), slots.length);
    while (slots[slot] != 0 && slots[slot] != value + 1) {
      slot = slot + 1 == slots.length ? 0 : slot + 1;
    }
    return slot;
  }
}
