package io.gpufn.catalyst.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;
import scala.Product;

/**
 * What a Scala case class would generate, for Catalyst nodes written in Java. Catalyst copies a
 * node by calling its public constructor with {@link #fields}, and reuses plans whose nodes are
 * equal.
 */
public interface Node extends Product {
  /** The arguments of the public constructor, in order. */
  List<Object> fields();

  @Override
  default Object productElement(int n) {
    return fields().get(n);
  }

  @Override
  default int productArity() {
    return fields().size();
  }

  @Override
  default boolean canEqual(@Nullable Object other) {
    return other != null && other.getClass() == getClass();
  }

  /** The body of {@code equals}; Catalyst derives {@code hashCode} from the fields itself. */
  default boolean hasSameFields(@Nullable Object other) {
    return other instanceof Node node && canEqual(other) && fields().equals(node.fields());
  }
}
