package io.gpufn.rows;

import io.gpufn.bridge.Layout;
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
import org.jspecify.annotations.Nullable;

/** The form of a call whose result follows from its argument's class alone. */
public final class ByClass extends ByKey {
  /** Results are made once for each class if they all fit in this much. */
  private static final long MAX_KEPT_BYTES = 512 << 10;

  private final @Nullable Vocabulary vocabulary;
  private final int known;
  private final Results results;
  private final @Nullable Object[] kept;

  /** An operation that can run this way when its argument is not nested. */
  public interface Source {
    Results results(Supplier<Table> table, Layout result);
  }

  /**
   * What each class gives.
   *
   * @param bytes about how large one result is
   * @param ofClass takes a {@link ClassIndex}, and may decline
   */
  public record Results(Classes classes, long bytes, IntFunction<@Nullable Object> ofClass) {}

  ByClass(Layout key, Results results, Supplier<Table> table) {
    super(key);
    this.results = results;
    vocabulary = results.classes.hasLabels() ? (Vocabulary) table.get() : null;
    known = results.classes.known(table);
    kept = new Object[known <= MAX_KEPT_BYTES / (results.bytes + 64) ? known : 0];
  }

  /** How the operation runs this way, if it can. */
  static Optional<Source> sourceOf(Operation operation) {
    return switch (operation) {
      case ClassIndex(Classes classes, boolean nullForNoClass) -> {
        Integer none = nullForNoClass ? null : ClassIndex.NO_CLASS;
        yield Optional.of(
            (_, _) -> new Results(classes, 0, hot -> hot < 0 ? none : Integer.valueOf(hot)));
      }
      case Chain(ClassIndex _, Densify(Classes classes)) ->
          Optional.of((table, _) -> dense(classes, table));
      case Densify(Classes classes) ->
          Optional.of((table, _) -> dense(new Classes(classes.width(table), Unknown.ZEROS), table));
      case Source source -> Optional.of(source);
      default -> Optional.empty();
    };
  }

  private static Results dense(Classes classes, Supplier<Table> table) {
    int width = classes.width(table);
    return new Results(
        classes,
        (long) width * Float.BYTES,
        hot -> {
          if (width > Limits.MAX_DENSE_DEPTH) {
            return DECLINED;
          }
          UnsafeArrayData array = UnsafeArrayData.createFreshArray(width, Float.BYTES);
          if (hot != ClassIndex.NO_CLASS) {
            array.setFloat(hot, 1);
          }
          return array;
        });
  }

  @Override
  public @Nullable Object ofWord(long word) {
    if (vocabulary != null) {
      return result(vocabulary.classOf(word));
    }
    return result(word >= 0 && word < known ? (int) word : ClassIndex.NO_CLASS);
  }

  @Override
  @Nullable Object ofBytes(byte[] bytes, int from, int to) {
    return result(Objects.requireNonNull(vocabulary).classOf(bytes, from, to));
  }

  private @Nullable Object result(int index) {
    if (index == ClassIndex.NO_CLASS) {
      return switch (results.classes.unknown()) {
        case ERROR -> DECLINED;
        case ZEROS -> results.ofClass.apply(index);
        case EXTRA -> results.ofClass.apply(known);
      };
    } else if (index >= kept.length) {
      return results.ofClass.apply(index);
    } else if (kept[index] == null) {
      kept[index] = results.ofClass.apply(index);
    }
    return kept[index];
  }
}
