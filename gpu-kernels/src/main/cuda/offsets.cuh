// Lays out the rows of a result in one launch: each row's length becomes its offset. Offsets.java.
#pragma once
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_scan.cuh>

#include "look_back.cuh"

// What the host needs to know of some rows. It refuses a total past 2^31 before using an offset.
struct Extent {
  i64 total;
  u32 longest;
  u32 longest_input;  // of the rows that these are made from, if the kernel tells
};

// The length of a row that the JVM has to take. It comes out as the longest.
constexpr int REFUSED = -1;

struct Offsets {
  int* offsets;
  Extent* extent;
  Mailbox* mailboxes;
  i64 rows;

  // Whether this lane only repeats the last row, and its answer is not used.
  DEVICE bool is_repeat(int row) const { return row % WARP != threadIdx.x % WARP; }

  // Whole warps call `length_of` together; lanes past the end repeat the last row.
  template <class LengthOf>
  DEVICE void write(LengthOf length_of) const {
    write(length_of, [](int) { return 0; });
  }

  template <class LengthOf, class InputLengthOf>
  DEVICE void write(LengthOf length_of, InputLengthOf input_length_of) const {
    constexpr int ITEMS = 8;
    using Exchange = cub::BlockExchange<u32, BLOCK, ITEMS>;
    using Scan = cub::BlockScan<Extent, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Exchange::TempStorage exchange;
    __shared__ Scan::TempStorage scan;
    __shared__ LookBack<Extent>::Storage look_back;
    auto then = [](const Extent& a, const Extent& b) {
      return Extent{a.total + b.total, max(a.longest, b.longest), max(a.longest_input, b.longest_input)};
    };

    u32 first = blockIdx.x * BLOCK * ITEMS + threadIdx.x;
    u32 items[ITEMS] = {};
    Extent mine{};
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
      if (first - threadIdx.x % WARP + j * BLOCK >= rows) continue;
      int row = min(first + j * BLOCK, (u32)rows - 1);
      u32 length = length_of(row);
      mine.longest_input = max(mine.longest_input, (u32)input_length_of(row));
      if (!is_repeat(row)) items[j] = length;
    }
    Exchange(exchange).StripedToBlocked(items);
#pragma unroll
    for (u32 length : items) mine = then(mine, {length, length});

    Extent before, block;
    Scan(scan).ExclusiveScan(mine, before, Extent{}, then, block);
    bool is_last = blockIdx.x == gridDim.x - 1;
    Extent earlier = LookBack<Extent>{mailboxes, look_back}.prefix(blockIdx.x, !is_last, block, then);
    if (is_last && threadIdx.x == 0) {
      *extent = then(earlier, block);
      offsets[rows] = earlier.total + block.total;
    }

    u32 offset = earlier.total + before.total;
#pragma unroll
    for (u32& item : items) {
      offset += item;
      item = offset - item;
    }
    __syncthreads();
    Exchange(exchange).BlockedToStriped(items);
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
      if (first + j * BLOCK < rows) offsets[first + j * BLOCK] = items[j];
    }
  }
};
