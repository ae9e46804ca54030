// ReductionSize.java.
#pragma once
#include "column.cuh"

struct Reduction {
  i64 size;
  int log2;
};

DEVICE Reduction reduction_size(i64 n, i64 k, i64 wanted_bins, i64 tile, i64 whole) {
  if (n <= tile) return {n, 0};
  if (k == 1) return {tile, 64 - __clzll((whole - 1) / tile)};
  int log2 = 63 - __clzll(whole / min(max(wanted_bins, tile), whole));
  if (log2 == 0) return {n, 0};
  log2 = min(log2, 64 - __clzll(n / tile - 1));
  return {(i64)((u64)tile * (((n - 1) / tile >> log2) + 1)), log2};
}
