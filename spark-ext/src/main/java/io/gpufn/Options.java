package io.gpufn;

import io.gpufn.catalyst.function.Arguments;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.functions;

/** The named arguments of a call. Instances are immutable. */
public abstract class Options<T extends Options<T>> {
  private final Map<String, Column> values;

  Options(Map<String, Column> values) {
    this.values = values;
  }

  abstract T with(Map<String, Column> newValues);

  final T set(String name, Object value) {
    Map<String, Column> changed = new LinkedHashMap<>(values);
    changed.put(
        name,
        functions.lit(
            value instanceof Enum<?> word ? word.name().toLowerCase(Locale.ROOT) : value));
    return with(changed);
  }

  /** The positional arguments, then these. */
  final Column[] after(Column... positional) {
    Stream<Column> named =
        values.entrySet().stream()
            .map(entry ->
                functions.named_struct(
                    functions.lit(entry.getKey() + Arguments.NAMED), entry.getValue()));
    return Stream.concat(Stream.of(positional), named).toArray(Column[]::new);
  }
}
