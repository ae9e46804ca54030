// Kernels behind kernels/onehot.
#include "column.cuh"

constexpr int NO_CLASS = -1;

// ClassIndex.java. `found` is `x` itself for a depth, or else the position of each label.
KERNEL class_index(Column x, Column found, int known, int refuse_unknown, int unknown_index, int null_for_no_class,
                   Column out, int* fault) {
  FOR_EACH(row, x.size) {
    i64 index = NO_CLASS;
    if (x.valid(row)) {
      index = found.valid(row) ? found.bits(row) : NO_CLASS;
      if (index < 0 || index >= known) {
        index = unknown_index;
        if (refuse_unknown) *fault = 1;
      }
    }
    ((int*)out.data)[row] = (int)index;
    if (!x.valid(row) || (null_for_no_class && index == NO_CLASS)) out.set_null(row);
  }
}

KERNEL dense_lengths(Column indices, int depth, int* lengths) {
  FOR_EACH(row, indices.size) lengths[row] = indices.valid(row) ? depth : 0;
}

// `out` is zeroed already, at the speed of a memset.
KERNEL dense_set_ones(Column indices, const int* offsets, float* out) {
  FOR_EACH(row, indices.size) {
    i64 index = indices.valid(row) ? indices.bits(row) : NO_CLASS;
    if (index != NO_CLASS) out[offsets[row] + index] = 1.0f;
  }
}

// ScatterAdd.java. `sums` starts at zero; the order of the additions is the GPU's to choose.
KERNEL scatter_add(Column indices, Column vectors, Column values, int depth, int width, int team, double* sums,
                   int* fault) {
  FOR_EACH_TEAM(row, indices.size, team) {
    if (!indices.valid(row) || !vectors.valid(row)) continue;
    i64 index = indices.bits(row);
    if (index < 0 || index >= depth || vectors.length(row) != width) {
      *fault = 1;
      continue;
    }
    for (int i = team_lane(team); i < width; i += team) {
      i64 at = vectors.start(row) + i;
      if (values.valid(at)) atomicAdd(&sums[index * width + i], number_of(values.kind, values.bits(at)));
    }
  }
}

// OneCold.java. `labels` is negative when the call has none.
KERNEL one_cold(Column rows, Column scores, int labels, int team, Column out, int* fault) {
  constexpr int ITEMS = 4;
  FOR_EACH_TEAM(row, rows.size, team) {
    int length = rows.length(row);
    i64 start = rows.start(row);
    i64 best_key = I64_MIN;
    u32 best = ~0u;
    bool any_hot = false;
    for (i64 first = team_lane(team); first < length; first += ITEMS * team) {
      i64 bits[ITEMS];
      int count = steps_below(first, team, length);
      scores.load(start + first, team, count, bits);
#pragma unroll
      for (int j = 0; j < ITEMS; j++) {
        if (j >= count || !scores.valid(start + first + j * team)) continue;
        i64 key = order_key_of(scores.kind, bits[j]);
        any_hot |= key != 0;
        if (key > best_key || best == ~0u) {
          best_key = key;
          best = first + j * team;
        }
      }
    }
    u32 mask = team_mask(team);
    any_hot = __any_sync(mask, any_hot);
    for (int distance = team / 2; distance > 0; distance /= 2) {
      i64 other_key = __shfl_xor_sync(mask, best_key, distance);
      u32 other = __shfl_xor_sync(mask, best, distance);
      if (other_key > best_key || (other_key == best_key && other < best)) {
        best_key = other_key;
        best = other;
      }
    }
    if (team_lane(team) != 0) continue;
    if (labels >= 0 && rows.valid(row) && length != labels && length - 1 != labels) *fault = 1;
    bool is_nan = (scores.kind == FLOAT || scores.kind == DOUBLE) && best_key == order_key_of(nan(""));
    ((int*)out.data)[row] = (int)best;
    if (!any_hot || is_nan || (int)best == labels) out.set_null(row);
  }
}
