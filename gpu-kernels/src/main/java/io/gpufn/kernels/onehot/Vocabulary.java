package io.gpufn.kernels.onehot;

import io.gpufn.kernels.Table;
import io.gpufn.kernels.column.Column;
import io.gpufn.kernels.column.Kind;
import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.KeySet;
import java.util.stream.IntStream;

/** Distinct labels in class order, and a cuckoo table that finds each one's class. */
public final class Vocabulary extends Table {
  private static final long serialVersionUID = 1;

  private final Column labels;
  private final CuckooTable classes;

  /** Whether each key is its own class. */
  private final boolean isRange;

  /**
   * Indexes the labels.
   *
   * @param keys the labels in the form in which they are looked up
   * @throws ConflictingValuesException if a label is repeated; its value is one of the positions
   */
  public Vocabulary(Column labels, Column keys) {
    this.labels = labels;
    int[] positions = IntStream.range(0, labels.size()).toArray();
    classes = (CuckooTable) KeySet.of(keys, Column.flat(Kind.INT, labels.size(), positions, null));
    isRange =
        keys.kind().isFixedWidth() && IntStream.of(positions).allMatch(i -> keys.orderKey(i) == i);
  }

  /** The class of a fixed-width key, given as its order key; or {@link ClassIndex#NO_CLASS}. */
  public int classOf(long word) {
    if (isRange) {
      return word >= 0 && word < size() ? (int) word : ClassIndex.NO_CLASS;
    }
    return classAt(classes.addressOf(word));
  }

  /** The class of the key {@code bytes[from, to)}. */
  public int classOf(byte[] bytes, int from, int to) {
    return classAt(classes.addressOf(bytes, from, to));
  }

  private int classAt(long address) {
    return address < 0 ? ClassIndex.NO_CLASS : (int) classes.valuesAt(address).bits((int) address);
  }

  public int size() {
    return labels.size();
  }

  public Column labels() {
    return labels;
  }

  CuckooTable classes() {
    return classes;
  }

  @Override
  public long bytes() {
    return labels.bytes() + classes.bytes();
  }

  @Override
  public void close() {
    super.close();
    classes.close();
  }
}
