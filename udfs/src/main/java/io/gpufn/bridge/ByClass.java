package io.gpufn.bridge;

import io.gpufn.kernels.Chain;
import io.gpufn.kernels.Limits;
import io.gpufn.kernels.Operation;
import io.gpufn.kernels.Table;
import io.gpufn.kernels.onehot.ClassIndex;
import io.gpufn.kernels.onehot.Classes;
import io.gpufn.kernels.onehot.Densify;
import io.gpufn.kernels.onehot.Unknown;
import io.gpufn.kernels.onehot.Vocabulary;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A call whose result follows from its argument's class alone, for generated code, where one-row
 * columns would cost more than the work.
 */
public final class ByClass {
  private final @Nullable Vocabulary vocabulary;
  private final int known;
  private final Unknown unknown;
  private final IntFunction<@Nullable Object> results;

  /** An operation that can run this way when its argument is not nested. */
  public interface Source {
    ByClass byClass(Supplier<Table> table, DataType resultType);
  }

  /** {@code results} takes a {@link ClassIndex}. Where it gives null, the call's kernel decides. */
  public ByClass(Classes classes, Supplier<Table> table, IntFunction<@Nullable Object> results) {
    this.vocabulary = classes.hasLabels() ? (Vocabulary) table.get() : null;
    this.known = classes.known(table);
    this.unknown = classes.unknown();
    this.results = results;
  }

  /** How the operation runs this way, if it can. */
  public static Optional<Source> sourceOf(Operation operation) {
    if (operation instanceof Chain chain
        && chain.first() instanceof ClassIndex
        && chain.second() instanceof Densify densify) {
      return Optional.of((table, type) -> dense(densify.classes(), table));
    } else if (operation instanceof Densify densify) {
      return Optional.of(
          (table, type) ->
              dense(new Classes(densify.classes().width(table), Unknown.ZEROS), table));
    }
    return operation instanceof Source source ? Optional.of(source) : Optional.empty();
  }

  private static ByClass dense(Classes classes, Supplier<Table> table) {
    int width = classes.width(table);
    return new ByClass(
        classes,
        table,
        hot -> {
          if (width > Limits.MAX_DENSE_DEPTH) {
            return null;
          }
          UnsafeArrayData array = UnsafeArrayData.createFreshArray(width, Float.BYTES);
          if (hot != ClassIndex.NO_CLASS) {
            array.setFloat(hot, 1);
          }
          return array;
        });
  }

  /** The result for a fixed-width value, given as its order key; null to leave it to the kernel. */
  public @Nullable Object apply(long word) {
    if (vocabulary != null) {
      return result(vocabulary.classOf(word));
    }
    return result(word >= 0 && word < known ? (int) word : ClassIndex.NO_CLASS);
  }

  public @Nullable Object apply(UTF8String text) {
    int start = Texts.start(text);
    return result(
        Objects.requireNonNull(vocabulary)
            .classOf(Texts.array(text), start, start + text.numBytes()));
  }

  private @Nullable Object result(int index) {
    if (index != ClassIndex.NO_CLASS || unknown == Unknown.ZEROS) {
      return results.apply(index);
    }
    return unknown == Unknown.EXTRA ? results.apply(known) : null;
  }
}
