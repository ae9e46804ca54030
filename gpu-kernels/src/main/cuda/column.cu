// Kernels behind DeviceColumns.java and Take.java: measuring and gathering rows.
#include "offsets.cuh"

// Turns bounds among lists into bounds among those lists' elements.
KERNEL descend(int* bounds, int rows, const int* offsets) {
  FOR_EACH(i, rows + 1ll) bounds[i] = offsets[bounds[i]];
}

KERNEL offsets_between(Offsets out, const int* bounds) {
  out.write([&](int row) { return bounds[row + 1] - bounds[row]; });
}

// The row of `source` that `positions` names, or -1 where the result is NULL.
DEVICE i64 taken_row(const Column& source, const Column& positions, i64 row) {
  i64 position = positions.valid(row) ? positions.bits(row) : -1;
  return position >= 0 && source.valid(position) ? position : -1;
}

// Writes the bits of the warp's 32 rows as one word, since atomics on it would queue up.
DEVICE void write_valid(u32* validity, i64 row, bool valid) {
  u32 word = __ballot_sync(WHOLE_WARP, valid);
  if (threadIdx.x % WARP == 0) validity[row / WARP] = word;
}

KERNEL take_fixed(Column source, Column positions, Column out) {
  FOR_EACH(row, (positions.size + (i64)WARP - 1) / WARP * WARP) {
    i64 from = row < positions.size ? taken_row(source, positions, row) : -1;
    if (row < positions.size) out.set_bits(row, from < 0 ? 0 : source.bits(from));
    write_valid(out.validity, row, from >= 0);
  }
}

KERNEL take_offsets(Offsets out, Column source, Column positions, u32* validity, int* source_starts) {
  out.write([&](int row) {
    i64 from = taken_row(source, positions, row);
    write_valid(validity, row, from >= 0);
    int start = source_starts[row] = from < 0 ? 0 : source.offsets[from];
    return from < 0 ? 0 : source.offsets[from + 1] - start;
  });
}

// The ranges of 32 neighbouring result rows, one in each lane, walked as one stretch of items so
// that lanes get equal work whatever the lengths. `shares` warps take turns on the stretch.
struct Ranges {
  u32 start;  // in the result
  u32 end;
  u32 shift;  // from there to the source

  // Calls use(to, load(from)) for each unit of `size` items, counting in such units.
  template <class Load, class Use>
  DEVICE void for_each_unit(int log2_size, u32 share, u32 shares, Load load, Use use) const {
    constexpr int UNITS = 4;
    u32 my_start = start >> log2_size;
    u32 my_shift = ((start + shift) >> log2_size) - my_start;
    u32 last = __shfl_sync(WHOLE_WARP, end, WARP - 1) >> log2_size;
    u32 first = __shfl_sync(WHOLE_WARP, my_start, 0) + share * UNITS * WARP;
    for (; first < last; first += shares * UNITS * WARP) {
      decltype(load(0)) units[UNITS];
#pragma unroll
      for (int j = 0; j < UNITS; j++) {
        u32 to = first + j * WARP + threadIdx.x % WARP;
        int owner = 0;
#pragma unroll
        for (int step = WARP / 2; step > 0; step /= 2) {
          if (__shfl_sync(WHOLE_WARP, my_start, owner + step) <= to) owner += step;
        }
        u32 from = to + __shfl_sync(WHOLE_WARP, my_shift, owner);
        if (to < last) units[j] = load(from);
      }
#pragma unroll
      for (int j = 0; j < UNITS; j++) {
        u32 to = first + j * WARP + threadIdx.x % WARP;
        if (to < last) use(to, units[j]);
      }
    }
  }

  template <class Unit>
  DEVICE void copy(int log2_size, u32 share, u32 shares, const void* source, void* out) const {
    for_each_unit(
        log2_size, share, shares, [&](u32 from) { return ((const Unit*)source)[from]; },
        [&](u32 to, Unit unit) { ((Unit*)out)[to] = unit; });
  }
};

// `log2_vector` items make 16 bytes; it is 0 where the source is not aligned for that.
KERNEL take_ranges(Column items, int rows, const int* source_starts, const int* offsets, Column out, int shares,
                   int log2_vector) {
  u32 warp = thread_index() / WARP;
  u32 share = warp % shares;
  u32 row = min(warp / shares * WARP + threadIdx.x % WARP, (u32)rows);
  Ranges ranges{(u32)offsets[row], (u32)offsets[min(row + 1, (u32)rows)]};
  ranges.shift = source_starts[min(row, (u32)rows - 1)] - ranges.start;

  if (log2_vector && __all_sync(WHOLE_WARP, ((ranges.start | ranges.end | ranges.shift) & low_bits(log2_vector)) == 0)) {
    ranges.copy<uint4>(log2_vector, share, shares, items.data, out.data);
  } else {
    with_width_of(items.kind, [&](auto width) { ranges.copy<decltype(width)>(0, share, shares, items.data, out.data); });
  }
  if (!items.validity) return;
  ranges.for_each_unit(
      0, share, shares, [&](u32 from) { return items.valid(from); },
      [&](u32 to, bool valid) {
        if (!valid) out.set_null(to);
      });
}
