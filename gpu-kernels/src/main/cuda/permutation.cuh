// Permutation.java.
#pragma once
#include "hashing.cuh"

constexpr int ROUNDS = 24;
constexpr u64 MULTIPLIER = 0xD2B74407B1CE6E93ull;

struct Permutation {
  u32 keys[ROUNDS];
  u64 n;
  int left_bits;
  int right_bits;

  DEVICE void set_size(u64 size) {
    int bits = max(8, 64 - __clzll(size - 1));
    n = size;
    left_bits = bits / 2;
    right_bits = bits - left_bits;
  }

  DEVICE void set(u64 size, u64 seed) {
    set_size(size);
    u64 state = mix(random_at(seed, 0) ^ size);
#pragma unroll
    for (int j = 0; j < ROUNDS / 2; j++) {
      u64 pair = random_at(state, j);
      keys[2 * j] = (u32)pair;
      keys[2 * j + 1] = (u32)(pair >> 32);
    }
  }

  // One pass through the Feistel network. Both halves fit in 32 bits.
  DEVICE u64 encrypt(u64 x) const {
    u32 left_mask = (1u << left_bits) - 1;
    u32 right_mask = (u32)((1ull << right_bits) - 1);
    u32 left = (u32)(x >> right_bits);
    u32 right = (u32)x & right_mask;
    if (left_bits == right_bits) {
      // With equal halves nothing moves across, and the right half is masked only at the end.
#pragma unroll
      for (int j = 0; j < ROUNDS; j++) {
        u64 product = MULTIPLIER * left;
        left = ((u32)(product >> 32) ^ keys[j] ^ right) & left_mask;
        right = (u32)product;
      }
    } else {
#pragma unroll
      for (int j = 0; j < ROUNDS; j++) {
        u64 product = MULTIPLIER * left;
        left = ((u32)(product >> 32) ^ keys[j] ^ right) & left_mask;
        right = (u32)product << 1 | (right >> left_bits & 1);
      }
    }
    return (u64)left << right_bits | (right & right_mask);
  }

  DEVICE u64 at(u64 x) const {
    do x = encrypt(x);
    while (x >= n);
    return x;
  }

  // Calls store(i, at(load(i))) for i = first, first + stride, ... below `end`. A lane whose value
  // has landed takes its next at once, so that a warp does not wait for its longest cycle walk.
  template <class Load, class Store>
  DEVICE void apply(u32 first, u32 stride, u32 end, Load load, Store store) const {
    if (first >= end) return;
    u64 x = load(first);
    u64 upcoming = load(min(first + stride, end - 1));
    for (u32 i = first; i < end;) {
      x = encrypt(x);
      if (x >= n) continue;
      store(i, x);
      i += stride;
      x = upcoming;
      upcoming = load(min(i + stride, end - 1));
    }
  }
};
