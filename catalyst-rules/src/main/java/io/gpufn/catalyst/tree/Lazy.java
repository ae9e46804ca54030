package io.gpufn.catalyst.tree;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is made on first use, under a lock of its own. */
public final class Lazy<T> {
  private final Supplier<T> make;
  private @Nullable T value;

  public Lazy(Supplier<T> make) {
    this.make = make;
  }

  public synchronized T get() {
    if (value == null) {
      value = make.get();
    }
    return value;
  }
}
