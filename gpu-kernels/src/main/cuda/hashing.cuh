// Hashing.java.
#pragma once
#include "column.cuh"

constexpr u64 GOLDEN = 0x9E3779B97F4A7C15ull;

DEVICE u64 mix(u64 x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ull;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBull;
  return x ^ (x >> 31);
}

DEVICE u64 random_at(u64 seed, u64 position) { return mix(seed + (position + 1) * GOLDEN); }

DEVICE u32 below(u64 hash, u32 bound) { return __umulhi((u32)(hash >> 32), bound); }

DEVICE u64 fold(u64 x) { return (x * GOLDEN) ^ (u64)__mul64hi((i64)x, (i64)GOLDEN); }

// Up to eight bytes at any address, read as the one or two aligned words that hold them. Device
// buffers are padded to whole words.
DEVICE u64 little_endian(const u8* bytes, int count) {
  if (count == 0) return 0;
  int skipped = (u64)bytes % 8;
  const u64* words = (const u64*)(bytes - skipped);
  u64 word = __ldg(words) >> 8 * skipped;
  if (skipped + count > 8) word |= __ldg(words + 1) << (64 - 8 * skipped);
  return word & (~0ull >> (64 - 8 * count));
}

DEVICE u64 hash_bytes(const u8* bytes, int length, u64 seed) {
  u64 hash = fold(seed + length);
  if (length < 8) return fold(hash ^ little_endian(bytes, length));
  for (int at = 0; at < length - 8; at += 8) hash = fold(hash ^ little_endian(bytes + at, 8));
  return fold(hash ^ little_endian(bytes + length - 8, 8));
}
