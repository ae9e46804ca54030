package io.gpufn.bridge;

import io.gpufn.kernels.lut.CuckooTable;
import io.gpufn.kernels.lut.KeySet;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** The bytes of Spark's strings, without a copy where they are in a byte array already. */
public final class Texts {
  private Texts() {}

  public static byte[] array(UTF8String text) {
    return text.getBaseObject() instanceof byte[] bytes ? bytes : text.getBytes();
  }

  /** Where the text starts in {@link #array}. */
  public static int start(UTF8String text) {
    return text.getBaseObject() instanceof byte[]
        ? (int) (text.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET)
        : 0;
  }

  /** Whether the set, which holds strings, has this one. */
  public static boolean isIn(UTF8String text, KeySet set) {
    int start = start(text);
    return ((CuckooTable) set).contains(array(text), start, start + text.numBytes());
  }
}
