// The best score of every 32 elements, the best of every 32 of those, and so on.
//
// A row's best k lie under the best k of each level, so after this one read of the input a selection
// looks at about 32 k entries a level, whatever the row's length or order. The chunks ignore rows.
#pragma once
#include "topk_scores.cuh"

constexpr int LOG2_CHUNK = 5;
constexpr int CHUNK = 1 << LOG2_CHUNK;

// Levels hold keys as signed integers, so that each is scores for the next.
template <class T>
using StoredKey = cuda::std::make_signed_t<KeyOf<T>>;

struct Pyramid {
  Column levels[4];  // NULL where all beneath is
  i64 height;
};

// Writes two levels. A warp takes 32 chunks, and eight lanes each of those.
template <class T>
DEVICE void summarize(const Column& values, KeyOf<T> flip, const Column& lower, const Column& upper) {
  using Key = KeyOf<T>;
  constexpr int QUAD = 4, LOADS = 4, TEAM = CHUNK / QUAD;
  struct alignas(sizeof(T) == 8 ? 16 : QUAD * sizeof(T)) Quad {
    T items[QUAD];
  };
  constexpr Key SIGN = ~(~Key{} >> 1);
  const T* data = (const T*)values.data;
  u32 warp = thread_index() / WARP;
  u32 lane = team_lane(WARP);
  if (warp >= upper.size) return;
  u32 last = values.size - 1;
  bool whole = (warp + 1) * CHUNK * CHUNK - 1 <= last && (u64)data % alignof(Quad) == 0;

  Key best_of_all = 0;
#pragma unroll 1
  for (u32 first = warp * CHUNK * CHUNK + lane * QUAD; first < (warp + 1) * CHUNK * CHUNK; first += LOADS * WARP * QUAD) {
    Quad quads[LOADS];
    if (whole) {
#pragma unroll
      for (int j = 0; j < LOADS; j++) quads[j] = ((const Quad*)(data + first))[j * WARP];
    } else {
#pragma unroll
      for (int j = 0; j < LOADS * QUAD; j++) quads[j / QUAD].items[j % QUAD] = data[min(first + j / QUAD * WARP * QUAD + j % QUAD, last)];
    }
#pragma unroll
    for (int j = 0; j < LOADS; j++) {
      u32 at = first + j * WARP * QUAD;
      u32 valid = values.validity ? values.validity[min(at, last) / 32] >> at % 32 : ~0u;
      Key best = 0;
#pragma unroll
      for (int i = 0; i < QUAD; i++) {
        if (valid >> i & 1) best = max(best, key_of(quads[j].items[i]) ^ flip);
      }
#pragma unroll
      for (int distance = 1; distance < TEAM; distance *= 2) best = max(best, __shfl_xor_sync(WHOLE_WARP, best, distance));
      if (lane % TEAM == 0 && at <= last) ((Key*)lower.data)[at / CHUNK] = best ^ SIGN;
      best_of_all = max(best_of_all, best);
    }
  }
#pragma unroll
  for (int distance = TEAM; distance < WARP; distance *= 2) {
    best_of_all = max(best_of_all, __shfl_xor_sync(WHOLE_WARP, best_of_all, distance));
  }
  if (lane == 0) ((Key*)upper.data)[warp] = best_of_all ^ SIGN;

  if (!values.validity) return;
  u32 chunk = warp * CHUNK + lane;
  u32 valid_chunks = __ballot_sync(WHOLE_WARP, chunk < lower.size && values.validity[chunk]);
  if (lane == 0) lower.validity[warp] = valid_chunks;
  if (lane == 0 && !valid_chunks) upper.set_null(warp);
}
