package io.gpufn.catalyst.scan;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A scan's state between chunks or partitions.
 *
 * @param value a Long of bits, or an object for a scan of objects; null until there is a value
 */
record Running(@Nullable Object value) implements Serializable {
  static final Running NONE = new Running(null);
}
