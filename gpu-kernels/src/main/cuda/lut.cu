// Probes the tables of kernels/lut. A probe reads one 32-byte bucket, and a second only when the
// first has overflowed.
#include "hashing.cuh"

constexpr int SLOTS = 4;

// CuckooTable.upload. Lanes read different shards, so a shard's entry is small enough for one load.
struct alignas(8) Shard {
  u32 first_bucket;
  u32 buckets;
};

struct Cuckoo {
  const longlong2* words;  // of all shards, end to end
  const Shard* shards;
  const Column* keys;  // each shard's by slot, where the words are only hashes
  i64 shard_mask;
  u64 seed;
};

// A float's bits as those of the same double, without the fp64 unit that some cards all but lack.
DEVICE i64 widened(int bits) {
  u32 magnitude = bits & 0x7FFFFFFF;
  int subnormal_shift = max(__clz(magnitude) - 8, 0);
  i64 exponent_bias = magnitude == 0 ? 0 : magnitude >= 0x7F800000 ? 0x700 : 0x380 - subnormal_shift;
  return (bits < 0 ? I64_MIN : 0) | (((i64)(magnitude << subnormal_shift) << 29) + (exponent_bias << 52));
}

// Kind.orderKey: the word under which a fixed-width key is stored.
DEVICE i64 word_of(const Column& keys, i64 row) {
  i64 bits = keys.bits(row);
  if (keys.kind != FLOAT && keys.kind != DOUBLE) return bits;
  if (keys.kind == FLOAT) bits = widened((int)bits);
  i64 magnitude = bits & I64_MAX;
  if (magnitude > 0x7FF0000000000000ll) return 0x7FF8000000000000ll;
  return bits < 0 && magnitude > 0 ? ~magnitude : magnitude;
}

DEVICE bool has_bytes(const Column& keys, i64 slot, const u8* bytes, int length) {
  if (keys.offsets[slot + 1] - keys.offsets[slot] != length) return false;
  const u8* stored = keys.bytes(slot);
  // The hashes matched, so the bytes almost surely do: without an early exit the loads overlap.
  u64 difference = 0;
#pragma unroll 2
  for (int at = 0; at < length; at += 8) {
    difference |= little_endian(stored + at, min(length - at, 8)) ^ little_endian(bytes + at, min(length - at, 8));
  }
  return difference == 0;
}

// The slot of the row's key among the slots of all shards, or -1.
template <bool OF_BYTES>
DEVICE i64 find(const Cuckoo& table, const Column& keys, i64 row) {
  i64 word = OF_BYTES ? hash_bytes(keys.bytes(row), keys.length(row), table.seed) : word_of(keys, row);
  u64 hash = mix(word);
  u32 which = (hash >> 48) & table.shard_mask;
  Shard shard = table.shards[which];
  if (shard.buckets == 0) return -1;
  u64 place = hash * (GOLDEN * (2 * (u64)shard.buckets + 1));
#pragma unroll 1
  for (int choice = 0; choice < 2; choice++, place *= GOLDEN) {
    i64 bucket = below(place, shard.buckets);
    const longlong2* halves = table.words + 2 * (shard.first_bucket + bucket);
    longlong2 low = __ldg(halves);
    longlong2 high = __ldg(halves + 1);
    u32 matches = (low.x == word) | (low.y == word) << 1 | (high.x == word) << 2 | (high.y == word) << 3;
    for (; matches; matches &= matches - 1) {
      i64 slot = bucket * SLOTS + __ffs(matches) - 1;
      if (!OF_BYTES || has_bytes(table.keys[which], slot, keys.bytes(row), keys.length(row))) {
        return (i64)shard.first_bucket * SLOTS + slot;
      }
    }
    bool overflowed = low.x > high.y;
    if (!overflowed) break;
  }
  return -1;
}

// SQL's three-valued IN. A warp handles 32 rows and so writes one whole word of the null mask.
template <class Contains>
DEVICE void write_membership(const Column& keys, bool set_has_null, const Column& out, Contains contains) {
  FOR_EACH(row, (keys.size + (i64)WARP - 1) / WARP * WARP) {
    bool known = row < keys.size && keys.valid(row);
    bool found = known && contains(row);
    if (row < keys.size) ((u8*)out.data)[row] = found;
    if (out.validity) {
      u32 valid = __ballot_sync(WHOLE_WARP, found || (known && !set_has_null));
      if (row % WARP == 0) out.validity[row / WARP] = valid;
    }
  }
}

#define CUCKOO_KERNELS(name, of_bytes)                                                                             \
  KERNEL contains_##name(Cuckoo table, Column keys, int set_has_null, Column out) {                                \
    write_membership(keys, set_has_null, out, [&](i64 row) { return find<of_bytes>(table, keys, row) >= 0; });     \
  }                                                                                                                \
  KERNEL slots_of_##name(Cuckoo table, Column keys, i64* slots) {                                                  \
    FOR_EACH(row, keys.size) slots[row] = keys.valid(row) ? find<of_bytes>(table, keys, row) : -1;                 \
  }
CUCKOO_KERNELS(words, false)
CUCKOO_KERNELS(bytes, true)

KERNEL bitmap_contains(const u32* bitmap, i64 lowest, u64 span, Column keys, int set_has_null, Column out) {
  write_membership(keys, set_has_null, out, [&](i64 row) {
    u64 bit = (u64)word_of(keys, row) - (u64)lowest;
    return bit < span && (__ldg(&bitmap[bit >> 5]) >> (bit & 31) & 1);
  });
}
