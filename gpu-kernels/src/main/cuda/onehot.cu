// Kernels behind kernels/onehot, other than OneCold.
#include "offsets.cuh"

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

KERNEL dense_offsets(Offsets out, Column indices, int depth) {
  out.write([&](int row) { return indices.valid(row) ? depth : 0; });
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
