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
