// Kernels behind DeviceColumns.java: offsets from lengths, and gathering rows.
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "column.cuh"

// Each block owns one contiguous segment of the lengths.
DEVICE i64 segment_start(int rows, int block) { return (i64)rows * block / gridDim.x; }

KERNEL sum_segments(const int* lengths, int rows, i64* sums, u64* total_and_longest) {
  using Reduce = cub::BlockReduce<i64, BLOCK>;
  __shared__ Reduce::TempStorage for_sum, for_longest;
  i64 sum = 0;
  i64 longest = 0;
  i64 end = segment_start(rows, blockIdx.x + 1);
  for (i64 i = segment_start(rows, blockIdx.x) + threadIdx.x; i < end; i += BLOCK) {
    sum += lengths[i];
    longest = max(longest, (i64)lengths[i]);
  }
  sum = Reduce(for_sum).Sum(sum);
  longest = Reduce(for_longest).Reduce(longest, cub::Max());
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = sum;
    atomicAdd(&total_and_longest[0], (u64)sum);
    atomicMax(&total_and_longest[1], (u64)longest);
  }
}

KERNEL write_offsets(int* lengths, int rows, const i64* sums) {
  using Scan = cub::BlockScan<u32, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  u32 before = 0;
  for (int i = threadIdx.x; i < blockIdx.x; i += BLOCK) before += (u32)sums[i];
  u32 carry;
  Scan(storage).ExclusiveSum(before, before, carry);
  i64 end = segment_start(rows, blockIdx.x + 1);
  for (i64 first = segment_start(rows, blockIdx.x); first < end; first += BLOCK) {
    __syncthreads();
    i64 i = first + threadIdx.x;
    u32 offset = i < end ? lengths[i] : 0;
    u32 total;
    Scan(storage).ExclusiveSum(offset, offset, total);
    if (i < end) lengths[i] = carry + offset;
    carry += total;
  }
  if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0) lengths[rows] = carry;
}

// Turns bounds among lists into bounds among those lists' elements.
KERNEL descend(int* bounds, int rows, const int* offsets) {
  FOR_EACH(i, rows + 1ll) bounds[i] = offsets[bounds[i]];
}

KERNEL differences(const int* bounds, int rows, int* lengths) {
  FOR_EACH(row, rows) lengths[row] = bounds[row + 1] - bounds[row];
}

// The row of `source` that `positions` names, or -1 where the result is NULL.
DEVICE i64 taken_row(const Column& source, const Column& positions, i64 row) {
  i64 position = positions.valid(row) ? positions.bits(row) : -1;
  return position >= 0 && source.valid(position) ? position : -1;
}

KERNEL take_fixed(Column source, Column positions, Column out) {
  FOR_EACH(row, positions.size) {
    i64 from = taken_row(source, positions, row);
    out.set_bits(row, from < 0 ? 0 : source.bits(from));
    if (from < 0) out.set_null(row);
  }
}

KERNEL take_lengths(Column source, Column positions, int* lengths, u32* validity) {
  FOR_EACH(row, positions.size) {
    i64 from = taken_row(source, positions, row);
    lengths[row] = from < 0 ? 0 : source.length(from);
    if (from < 0) clear_valid(validity, row);
  }
}

KERNEL take_ranges(Column source, Column items, Column positions, const int* offsets, Column out, int team) {
  FOR_EACH_TEAM(row, positions.size, team) {
    int length = offsets[row + 1] - offsets[row];
    if (length == 0) continue;
    i64 from = source.start(positions.bits(row));
    i64 to = offsets[row];
    for (i64 i = team_lane(team); i < length; i += team) {
      out.set_bits(to + i, items.bits(from + i));
      if (!items.valid(from + i)) out.set_null(to + i);
    }
  }
}
