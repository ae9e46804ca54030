package io.gpufn.kernels.scan;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One input of a {@link Scanner}: a value per element, one for all elements, or always NULL. */
public final class Operand {
  private final long @Nullable [] bits;
  private final @Nullable BitSet nulls;
  private final int base;
  private final int stride;

  private Operand(long @Nullable [] bits, @Nullable BitSet nulls, int base, int stride) {
    this.bits = bits;
    this.nulls = nulls;
    this.base = base;
    this.stride = stride;
  }

  /** An option that was not given. */
  public static final Operand ABSENT = new Operand(null, null, 0, 0);

  /** Element i is {@code bits[base + i * stride]}. */
  public static Operand of(long[] bits, @Nullable BitSet nulls, int base, int stride) {
    return new Operand(bits, nulls, base, stride);
  }

  public boolean has(int element) {
    return bits != null && (nulls == null || !nulls.get(base + element * stride));
  }

  public long get(int element) {
    return bits == null ? 0 : bits[base + element * stride];
  }
}
