// Passes totals from block to block within one launch, for single-pass scans. LookBack.java.
//
// The tiles of a chain form groups of 32, groups of 32 groups, and so on. A tile's prefix is made
// of the whole groups before it on each level, so no tile waits for a long line of others, and the
// grouping depends on nothing but the tile's place: float results repeat bit for bit.
//
// A block waits only for blocks of lower index, which the GPU starts first. CUB relies on that too.
#pragma once
#include <cub/warp/warp_scan.cuh>

#include "column.cuh"

// Zeroed memory in which one block leaves a value for others. Each word of the value travels with
// its own mark, so no fence is needed.
struct alignas(64) Mailbox {
  u64 words[8];

  template <class T>
  DEVICE void send(const T& value) {
    static_assert(sizeof(T) % 4 == 0 && sizeof(T) <= sizeof(words) / 2);
    u32 parts[sizeof(T) / 4];
    memcpy(parts, &value, sizeof(T));
#pragma unroll
    for (int i = 0; i < sizeof(T) / 4; i++) ((volatile u64*)words)[i] = 1ull << 32 | parts[i];
  }

  template <class T>
  DEVICE T receive() const {
    u32 parts[sizeof(T) / 4];
    for (;; __nanosleep(100)) {
      u32 arrived = 1;
#pragma unroll
      for (int i = 0; i < sizeof(T) / 4; i++) {
        u64 word = ((const volatile u64*)words)[i];
        parts[i] = word;
        arrived &= word >> 32;
      }
      if (arrived) break;
    }
    T value;
    memcpy(&value, parts, sizeof(T));
    return value;
  }
};

// T{} is the empty total, and then(a, b) the total of a followed by b.
template <class T>
struct LookBack {
  static constexpr int LEVELS = 5;
  static constexpr int BITS = 5;
  using WarpScan = cub::WarpScan<T>;

  struct Storage {
    typename WarpScan::TempStorage scan[LEVELS];
    T before[LEVELS];
  };

  Mailbox* mailboxes;
  Storage& storage;

  // Where the total of the group that ends with this block is left.
  DEVICE Mailbox& mailbox(int level, u32 block) const {
    return mailboxes[level == 0 ? block : gridDim.x + (block >> BITS) * (LEVELS - 1) + level - 1];
  }

  // The total of the `place` blocks before this one. If the chain is `continued`, later blocks are
  // sent `own`. All threads of the block call this, with the same arguments.
  template <class Then>
  DEVICE T prefix(u32 place, bool continued, const T& own, Then then) const {
    if (continued && threadIdx.x == 0) mailbox(0, blockIdx.x).send(own);
    if (place == 0) return T{};
    int level = threadIdx.x / WARP;
    int lane = threadIdx.x % WARP;
    if (level < LEVELS && place >> BITS * level) {
      u32 group = place >> BITS * level;
      u32 last_place = ((group - group % WARP + lane + 1) << BITS * level) - 1;
      T total{};
      if (lane < group % WARP) total = mailbox(level, blockIdx.x - place + last_place).template receive<T>();
      WarpScan(storage.scan[level]).InclusiveScan(total, total, then);
      if (lane == WARP - 1) {
        storage.before[level] = total;
        // Sent before the other levels arrive, or each group would wait for the last.
        if (continued && level == 0 && group % WARP == WARP - 1) mailbox(1, blockIdx.x).send(then(total, own));
      }
    }
    __syncthreads();
    T total = storage.before[0];
#pragma unroll 1
    for (level = 1; place >> BITS * level; level++) {
      total = then(storage.before[level], total);
      bool ends_group = (~place & low_bits(BITS * (level + 1))) == 0;
      if (continued && ends_group && threadIdx.x == 0) mailbox(level + 1, blockIdx.x).send(then(total, own));
    }
    return total;
  }
};
