// Probes the tables of kernels/lut. A probe reads one 32-byte bucket, and a second only when the
// first has overflowed.
#include "hashing.cuh"

constexpr int SLOTS = 4;

// CuckooTable.upload.
struct Shard {
  const longlong2* words;
  i64 buckets;
  i64 first_slot;  // among the slots of all shards
  Column keys;     // by slot; absent when a word is the whole key
};

struct Cuckoo {
  const Shard* shards;
  i64 shard_mask;
  u64 seed;
};

struct Probe {
  i64 word;
  const u8* bytes;
  int length;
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

DEVICE bool same_key(const Column& keys, i64 slot, const Probe& probe) {
  if (!keys.present()) return true;
  if (keys.offsets[slot + 1] - keys.offsets[slot] != probe.length) return false;
  const u8* stored = keys.bytes(slot);
  // The hashes matched, so the bytes almost surely do: without an early exit the loads overlap.
  u32 difference = 0;
#pragma unroll 8
  for (int i = 0; i < probe.length; i++) difference |= stored[i] ^ probe.bytes[i];
  return difference == 0;
}

// The slot of the row's key among the slots of all shards, or -1.
DEVICE i64 find(const Cuckoo& table, const Column& keys, i64 row) {
  Probe probe{};
  if (keys.kind == BYTES) {
    probe.bytes = keys.bytes(row);
    probe.length = keys.length(row);
    probe.word = hash_bytes(probe.bytes, probe.length, table.seed);
  } else {
    probe.word = word_of(keys, row);
  }
  u64 hash = mix(probe.word);
  const Shard& shard = table.shards[(hash >> 48) & table.shard_mask];
  u32 buckets = (u32)shard.buckets;
  if (buckets == 0) return -1;
  u64 place = hash * (GOLDEN * (2 * (u64)buckets + 1));
  for (int choice = 0; choice < 2; choice++, place *= GOLDEN) {
    i64 bucket = below(place, buckets);
    longlong2 low = __ldg(&shard.words[2 * bucket]);
    longlong2 high = __ldg(&shard.words[2 * bucket + 1]);
    i64 words[SLOTS] = {low.x, low.y, high.x, high.y};
#pragma unroll
    for (int i = 0; i < SLOTS; i++) {
      i64 slot = bucket * SLOTS + i;
      if (words[i] == probe.word && same_key(shard.keys, slot, probe)) return shard.first_slot + slot;
    }
    bool overflowed = words[0] > words[SLOTS - 1];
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

KERNEL cuckoo_contains(Cuckoo table, Column keys, int set_has_null, Column out) {
  write_membership(keys, set_has_null, out, [&](i64 row) { return find(table, keys, row) >= 0; });
}

KERNEL bitmap_contains(const u32* bitmap, i64 lowest, u64 span, Column keys, int set_has_null, Column out) {
  write_membership(keys, set_has_null, out, [&](i64 row) {
    u64 bit = (u64)word_of(keys, row) - (u64)lowest;
    return bit < span && (__ldg(&bitmap[bit >> 5]) >> (bit & 31) & 1);
  });
}

KERNEL cuckoo_slots(Cuckoo table, Column keys, i64* slots) {
  FOR_EACH(row, keys.size) slots[row] = keys.valid(row) ? find(table, keys, row) : -1;
}
