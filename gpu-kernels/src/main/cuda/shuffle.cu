// Kernels behind kernels/shuffle.
#include "offsets.cuh"
#include "permutation.cuh"

constexpr int SMALL_RANGE = 256;

// ShuffleIndex.java. Lanes move on from row to row as in Permutation.apply.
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

// Permute.java. The round keys are the same for all rows, and are read as constants.
KERNEL permute(const __grid_constant__ Permutation permutation, Column positions, u64* out, int* fault) {
  auto load = [&](u32 row) -> u64 {
    u64 position = positions.bits(row);
    if (position < permutation.n) return position;
    if (positions.valid(row)) *fault = 1;
    return 0;
  };
  permutation.apply(thread_index(), thread_count(), positions.size, load, [&](u32 row, u64 value) { out[row] = value; });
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

// A row's n. SampleElements.java passes the lists themselves.
DEVICE i64 size_of(const Column& sizes, i64 row) { return sizes.kind == LIST ? sizes.length(row) : sizes.bits(row); }

KERNEL sample_offsets(Offsets out, Column sizes, Column seeds, Exclusions excluded, i64 k, int max_length, u32* validity) {
  out.write([&](int row) {
    if (!sizes.valid(row) || !seeds.valid(row)) {
      clear_valid(validity, row);
      return 0;
    }
    i64 length = min(k, size_of(sizes, row) - (excluded.rows.present() ? excluded.counts[row] : 0));
    return length < 0 || length > max_length ? REFUSED : (int)length;
  });
}

// ShuffleSample.java: one row's random order of 0..n-1, at any position.
struct Draw {
  Permutation permutation;
  u64 state;

  DEVICE Draw(const Column& sizes, const Column& seeds, const Column& keys, i64 row) {
    u64 seed = seeds.bits(row);
    if (keys.present()) seed = random_at(mix(seed), keys.valid(row) ? keys.bits(row) : I64_MIN);
    permutation.set(size_of(sizes, row), seed);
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

// With nothing excluded each value is independent of the others. A row has 2^log2_team threads, and
// each makes the round keys once. From lists it draws positions among all their elements.
KERNEL sample(Column sizes, Column seeds, Column keys, const int* offsets, int log2_team, i64* out) {
  i64 row = thread_index() >> log2_team;
  if (row >= sizes.size) return;
  u32 first = thread_index() & low_bits(log2_team);
  u32 length = offsets[row + 1] - offsets[row];
  if (first >= length) return;
  Draw draw(sizes, seeds, keys, row);
  i64 base = sizes.kind == LIST ? sizes.start(row) : 0;
  out += offsets[row];
  if (draw.permutation.n <= SMALL_RANGE) {
    for (u32 i = first; i < length; i += 1 << log2_team) out[i] = base + draw.at(i);
  } else {
    draw.permutation.apply(first, 1 << log2_team, length, [](u32 i) { return i; }, [&](u32 i, u64 value) { out[i] = base + value; });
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
