package io.gpufn.kernels.topk;

import io.gpufn.kernels.InvalidInputException;

/**
 * XLA's rule for how many bins an approximate top-k needs ("TPU-KNN", arXiv 2206.14286).
 *
 * @param log2Reduction about how many halvings lead from the input to the bins
 */
public record ReductionSize(long size, int log2Reduction) {
  /**
   * Applies the rule.
   *
   * @param sizeOverride the size of the whole input when n is only a part; negative for none
   */
  public static ReductionSize of(long n, long k, float recall, long rank, long sizeOverride) {
    if (n < 0) {
      throw new InvalidInputException("n", "not be negative", n);
    }
    check(k, recall);
    if (rank < 1) {
      throw new InvalidInputException("rank", "be at least 1", rank);
    }
    if (sizeOverride >= 0 && sizeOverride < n) {
      throw new InvalidInputException("input_size_override", "be at least n = " + n, sizeOverride);
    }
    long tile = rank == 1 ? 1024 : 128;
    long whole = sizeOverride >= 0 ? sizeOverride : n;
    if (n <= tile) {
      return new ReductionSize(n, 0);
    }
    if (k == 1) {
      return new ReductionSize(tile, ceilLog2(Math.ceilDiv(whole, tile)));
    }
    long bins = Math.min(Math.max(wantedBins(k, recall), tile), whole);
    int log2 = Long.SIZE - 1 - Long.numberOfLeadingZeros(whole / bins);
    if (log2 == 0) {
      return new ReductionSize(n, 0);
    }
    log2 = Math.min(log2, ceilLog2(n / tile));
    return new ReductionSize(tile * Math.ceilDiv(Math.ceilDiv(n, tile), 1L << log2), log2);
  }

  static void check(long k, float recall) {
    if (k < 1) {
      throw new InvalidInputException("k", "be at least 1", k);
    }
    if (!(recall > 0 && recall <= 1)) {
      throw new InvalidInputException("recall_target", "be in (0, 1]", recall);
    }
  }

  /** With M bins a winner survives with a probability of about exp((1 - k) / M). */
  static long wantedBins(long k, float recall) {
    return recall == 1 ? Long.MAX_VALUE : (long) ((double) (1 - k) / StrictMath.log(recall));
  }

  private static int ceilLog2(long value) {
    return Long.SIZE - Long.numberOfLeadingZeros(value - 1);
  }
}
