package io.gpufn.kernels;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Hashes shared with {@code hashing.cuh}. Seeded results depend on {@link #mix} and its users. */
public final class Hashing {
  /** 2^64 divided by the golden ratio, made odd. */
  public static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Hashing() {}

  /** SplitMix64's finalizer: a bijection in which each input bit affects each output bit. */
  public static long mix(long x) {
    x = (x ^ (x >>> 30)) * 0xBF58476D1CE4E5B9L;
    x = (x ^ (x >>> 27)) * 0x94D049BB133111EBL;
    return x ^ (x >>> 31);
  }

  /** The value at {@code position} in the random sequence that {@code seed} names. */
  public static long random(long seed, long position) {
    return mix(seed + (position + 1) * GOLDEN);
  }

  /** Maps the high half of a hash onto [0, bound). */
  public static int below(long hash, int bound) {
    return (int) (((hash >>> 32) * bound) >>> 32);
  }

  /** Hashes {@code bytes[from, to)}. Inputs that collide under one seed do not under another. */
  public static long bytes(byte[] bytes, int from, int to, long seed) {
    long hash = fold(seed + (to - from));
    long last = 0;
    if (to - from >= Long.BYTES) {
      for (int at = from; at < to - Long.BYTES; at += Long.BYTES) {
        hash = fold(hash ^ (long) LONGS.get(bytes, at));
      }
      last = (long) LONGS.get(bytes, to - Long.BYTES);
    } else {
      for (int at = to - 1; at >= from; at--) {
        last = last << 8 | (bytes[at] & 0xFF);
      }
    }
    return fold(hash ^ last);
  }

  private static long fold(long x) {
    return (x * GOLDEN) ^ Math.multiplyHigh(x, GOLDEN);
  }
}
