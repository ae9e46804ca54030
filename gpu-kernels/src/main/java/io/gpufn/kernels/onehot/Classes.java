package io.gpufn.kernels.onehot;

import io.gpufn.kernels.Table;
import java.io.Serializable;
import java.util.function.Supplier;

/**
 * The classes of a one-hot value: the numbers below a depth, or the labels of a {@link Vocabulary}.
 *
 * @param depth the number of known classes, or -1 where the vocabulary has it
 */
public record Classes(int depth, Unknown unknown) implements Serializable {
  public static Classes ofLabels(Unknown unknown) {
    return new Classes(-1, unknown);
  }

  public boolean hasLabels() {
    return depth < 0;
  }

  /** The number of classes, not counting an extra one. */
  public int known(Supplier<Table> table) {
    return hasLabels() ? ((Vocabulary) table.get()).size() : depth;
  }

  /** The length of the dense form. */
  public int width(Supplier<Table> table) {
    return known(table) + (unknown == Unknown.EXTRA ? 1 : 0);
  }
}
