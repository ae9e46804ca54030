// Kernels behind kernels/shuffle.
#include "hashing.cuh"

constexpr int ROUNDS = 24;
constexpr u64 MULTIPLIER = 0xD2B74407B1CE6E93ull;
constexpr int SMALL_RANGE = 256;

// Permutation.java.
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
};

// ShuffleIndex.java. A lane whose value has landed takes its next row at once, so that a warp does
// not wait for its longest cycle walk.
KERNEL shuffle_index(Column positions, Column sizes, Column seeds, Column out, int* fault) {
  Permutation permutation;
  permutation.n = 0;
  u64 seed = 0;
  u64 x = 0;
  bool walking = false;
  for (i64 row = thread_index(); row < positions.size;) {
    if (!walking) {
      bool valid = positions.valid(row) && sizes.valid(row) && seeds.valid(row);
      i64 position = positions.bits(row);
      i64 n = sizes.bits(row);
      if (!valid || position < 0 || position >= n) {
        if (valid) *fault = 1;
        out.set_null(row);
        row += thread_count();
        continue;
      }
      if (n != permutation.n || seeds.bits(row) != seed) permutation.set(n, seed = seeds.bits(row));
      x = position;
    }
    x = permutation.encrypt(x);
    walking = x >= permutation.n;
    if (!walking) {
      ((u64*)out.data)[row] = x;
      row += thread_count();
    }
  }
}

// The bijection under given round keys, which is how the published known answers are stated.
KERNEL permute_with_keys(const u32* keys, u64 n, u64* values, int count) {
  Permutation permutation;
  permutation.set_size(n);
  for (int j = 0; j < ROUNDS; j++) permutation.keys[j] = keys[j];
  FOR_EACH(i, count) values[i] = permutation.at(values[i]);
}

// Each row's exclusions as an open-addressing set, in twice as many slots as the row has elements.
struct Exclusions {
  Column rows;
  Column values;
  i64* slots;  // -1 where empty
  int* counts;  // distinct and in range

  DEVICE i64* slots_of(i64 row) const { return slots + 2 * (i64)rows.start(row); }
  DEVICE u32 capacity(i64 row) const { return rows.present() ? 2u * rows.length(row) : 0; }

  DEVICE bool contains(i64 row, i64 value) const {
    u32 size = capacity(row);
    if (size == 0) return false;
    const i64* set = slots_of(row);
    for (u32 slot = below(mix(value), size); set[slot] >= 0; slot = slot + 1 == size ? 0 : slot + 1) {
      if (set[slot] == value) return true;
    }
    return false;
  }
};

KERNEL collect_exclusions(Exclusions excluded, Column sizes) {
  i64 first = excluded.rows.start(0);
  FOR_EACH(i, excluded.rows.start(sizes.size) - first) {
    int row = row_of(excluded.rows.offsets, sizes.size, first + i);
    i64 value = excluded.values.bits(first + i);
    u32 size = excluded.capacity(row);
    if (size == 0 || !excluded.values.valid(first + i) || value < 0 || value >= sizes.bits(row)) continue;
    u64* set = (u64*)excluded.slots_of(row);
    for (u32 slot = below(mix(value), size);; slot = slot + 1 == size ? 0 : slot + 1) {
      i64 old = atomicCAS(&set[slot], ~0ull, value);
      if (old < 0) atomicAdd(&excluded.counts[row], 1);
      if (old < 0 || old == value) break;
    }
  }
}

KERNEL sample_lengths(Column sizes, Column seeds, Exclusions excluded, i64 k, int max_length, int* lengths,
                      u32* validity, int* fault) {
  FOR_EACH(row, sizes.size) {
    i64 length = 0;
    if (sizes.valid(row) && seeds.valid(row)) {
      length = min(k, sizes.bits(row) - (excluded.rows.present() ? excluded.counts[row] : 0));
    } else {
      clear_valid(validity, row);
    }
    if (length < 0 || length > max_length) {
      *fault = 1;
      length = 0;
    }
    lengths[row] = (int)length;
  }
}

// ShuffleSample.java: one row's random order of 0..n-1, at any position.
struct Draw {
  Permutation permutation;
  u64 state;

  DEVICE Draw(const Column& sizes, const Column& seeds, const Column& keys, i64 row) {
    u64 seed = seeds.bits(row);
    if (keys.present()) seed = random_at(mix(seed), keys.valid(row) ? keys.bits(row) : I64_MIN);
    permutation.set(sizes.bits(row), seed);
    state = mix(random_at(seed, 1) ^ permutation.n);
  }

  DEVICE u32 swap_partner(u32 step) const { return step + below(random_at(state, step), permutation.n - step); }

  DEVICE i64 at(i64 position) const {
    if (permutation.n > SMALL_RANGE) return permutation.at(position);
    // Fisher-Yates without its array: follow the value back through the earlier swaps.
    u32 place = swap_partner(position);
    for (int step = (int)position - 1; step >= 0; step--) {
      if (swap_partner(step) == place) place = step;
    }
    return place;
  }
};

// SampleElements.java.
KERNEL list_sizes(Column lists, int* sizes) { FOR_EACH(row, lists.size) sizes[row] = lists.length(row); }

KERNEL add_list_starts(Column lists, const int* offsets, i64* positions) {
  FOR_EACH(i, offsets[lists.size]) positions[i] += lists.start(row_of(offsets, lists.size, i));
}

// With nothing excluded each value is independent of the others: a thread draws a short run.
KERNEL sample_runs(Column sizes, Column seeds, Column keys, const int* offsets, int run, i64* out) {
  i64 total = offsets[sizes.size];
  FOR_EACH(piece, (total + run - 1) / run) {
    i64 end = min(total, (piece + 1) * run);
    for (i64 i = piece * run; i < end;) {
      int row = row_of(offsets, sizes.size, i);
      Draw draw(sizes, seeds, keys, row);
      for (; i < min(end, (i64)offsets[row + 1]); i++) out[i] = draw.at(i - offsets[row]);
    }
  }
}

// A team walks the row's order and keeps what is not excluded.
KERNEL sample_excluding(Column sizes, Column seeds, Column keys, Exclusions excluded, const int* offsets, int team,
                        i64* out) {
  FOR_EACH_TEAM(row, sizes.size, team) {
    int wanted = offsets[row + 1] - offsets[row];
    if (wanted == 0) continue;
    Draw draw(sizes, seeds, keys, row);
    int kept = 0;
    for (i64 position = team_lane(team); kept < wanted; position += team) {
      i64 value = position < draw.permutation.n ? draw.at(position) : -1;
      bool keep = value >= 0 && !excluded.contains(row, value);
      u32 keepers = __ballot_sync(team_mask(team), keep) & team_mask(team);
      int rank = kept + __popc(keepers & ((1u << threadIdx.x % WARP) - 1));
      if (keep && rank < wanted) out[offsets[row] + rank] = value;
      kept += __popc(keepers);
    }
  }
}
