package io.gpufn.bridge;

import io.gpufn.kernels.Table;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Vocabulary;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A call whose result follows from its argument's class alone, for generated code, where one-row
 * columns would cost more than the work. A value with no class is left to the call's kernel.
 */
public final class ByClass {
  private final @Nullable Vocabulary vocabulary;
  private final int known;
  private final IntFunction<Object> results;

  /** An operation that can run this way when its argument is not nested. */
  public interface Source {
    ByClass byClass(Supplier<Table> table, DataType resultType);
  }

  public ByClass(Classes classes, Supplier<Table> table, IntFunction<Object> results) {
    this.vocabulary = classes.hasLabels() ? (Vocabulary) table.get() : null;
    this.known = classes.known(table);
    this.results = results;
  }

  /** The class of a fixed-width value, given as its order key; negative if it has none. */
  public int classOf(long word) {
    if (vocabulary != null) {
      return vocabulary.classOf(word);
    }
    return word >= 0 && word < known ? (int) word : ClassIndex.NO_CLASS;
  }

  public int classOf(UTF8String text) {
    int start = Texts.start(text);
    return Objects.requireNonNull(vocabulary)
        .classOf(Texts.array(text), start, start + text.numBytes());
  }

  /** The result in Catalyst's internal form. */
  public Object result(int index) {
    return results.apply(index);
  }
}
