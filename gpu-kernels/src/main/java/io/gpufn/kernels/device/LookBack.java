package io.gpufn.kernels.device;

/** The memory through which the blocks of a single-pass scan reach each other: look_back.cuh. */
public final class LookBack {
  static final int MAILBOX_BYTES = 64;

  /** The levels of groups above single blocks, each with a mailbox for every 32 of those. */
  private static final int UPPER_LEVELS = 4;

  private LookBack() {}

  /** How many zeroed bytes a launch of this many blocks needs. */
  public static long bytes(int blocks) {
    return (blocks + (blocks / DeviceScope.WARP + 1L) * UPPER_LEVELS) * MAILBOX_BYTES;
  }
}
