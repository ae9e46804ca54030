// The exact selection behind TopK.java: of each row's elements, or of its bins' winners.
#include "offsets.cuh"
#include "topk_pyramid.cuh"
#include "topk_selector.cuh"

// How many of the rows [start, end) are not NULL, counting no further than `limit`. The whole warp
// calls this, and helps each lane that is left with a long way to go.
DEVICE u32 count_valid(const u32* validity, u32 start, u32 end, u32 limit) {
  constexpr int OWN_WORDS = 4;
  auto in_word = [](const u32* validity, u32 from, u32 end) {
    return from < end ? __popc(validity[from / 32] >> from % 32 << (32 - min(32 - from % 32, end - from))) : 0;
  };
  u32 count = validity ? 0 : end - start;
  for (int i = 0; i < OWN_WORDS && validity && start < end && count < limit; i++, start = (start | 31) + 1) {
    count += in_word(validity, start, end);
  }
  for (u32 left = __ballot_sync(WHOLE_WARP, validity && start < end && count < limit); left; left &= left - 1) {
    int owner = __ffs(left) - 1;
    auto words = (const u32*)__shfl_sync(WHOLE_WARP, (u64)validity, owner);
    u32 its_end = __shfl_sync(WHOLE_WARP, end, owner);
    u32 total = __shfl_sync(WHOLE_WARP, count, owner);
    for (u32 at = __shfl_sync(WHOLE_WARP, start, owner); at < its_end && total < limit; at += OWN_WORDS * WARP * 32) {
      u32 found = 0;
#pragma unroll
      for (int j = 0; j < OWN_WORDS; j++) found += in_word(words, at + (j * WARP + team_lane(WARP)) * 32, its_end);
#pragma unroll
      for (int distance = 1; distance < WARP; distance *= 2) found += __shfl_xor_sync(WHOLE_WARP, found, distance);
      total += found;
    }
    if (team_lane(WARP) == owner) count = total;
  }
  return min(count, limit);
}

// What a row's best are chosen from.
struct Candidates {
  bool binned;
  u32 start;
  u32 count;

  DEVICE static Candidates of(const Scores& scores, const Bins& bins, int row) {
    if (u32 count = bins.count(row)) return {true, (u32)bins.rows.start(row), count};
    return {false, (u32)scores.rows.start(row), (u32)scores.rows.length(row)};
  }
};

KERNEL result_offsets(Offsets out, Scores scores, Bins bins, int k) {
  if (!scores.values.validity && !bins.rows.present()) {
    return out.write([&](int row) { return min(scores.rows.length(row), k); }, [&](int row) { return scores.rows.length(row); });
  }
  out.write(
      [&](int row) {
        Candidates from = Candidates::of(scores, bins, row);
        u32 end = from.start + (out.is_repeat(row) ? 0 : from.count);
        return count_valid(from.binned ? bins.winners.validity : scores.values.validity, from.start, end, k);
      },
      [&](int row) { return Candidates::of(scores, bins, row).count; });
}

// SelectLaunch.java.
struct Selection {
  Scores scores;
  Bins bins;
  Pyramid pyramid;
  Column results;  // only the offsets
  Column values;
  Column indices;
  u8* scratch;  // for teams whose memory does not fit in shared memory
  i64 team_bytes;
  i64 capacity;
  i64 keep;
  i64 longest_direct;  // a level with more entries is left for the one above
};

// The chunks of a row's two ends also hold other rows, so they are always kept, beside the k.
constexpr int END_CHUNKS = 2;

// One row's way down the pyramid, narrowing it to the chunks that can hold a winner.
template <class T, int TEAM>
struct Descent {
  using Key = KeyOf<T>;
  using Team = Selector<Key, TEAM>;

  const Team& team;
  u32* parents;  // the chunks kept on the level above
  u32 first;     // the row's elements
  u32 last;
  u32 count;  // of candidates on the current level
  bool has_parents = false;
  Entry<Key> threshold{};

  DEVICE u32 candidate(u32 i, int level) const {
    return has_parents ? parents[i / CHUNK] * CHUNK + i % CHUNK : (first >> LOG2_CHUNK * level) + i;
  }

  DEVICE u32 entries_on(int level) const { return (last >> LOG2_CHUNK * level) - (first >> LOG2_CHUNK * level) + 1; }

  DEVICE void run(const Selection& job) {
    int top = 0;
    while (count > job.longest_direct && top < job.pyramid.height) count = entries_on(++top);
#pragma unroll 1
    for (int level = job.pyramid.height; level > 0; level--) {
      if (!Team::any_team(level <= top)) continue;
      const Column& keys = job.pyramid.levels[level - 1];
      u32 low = first >> LOG2_CHUNK * level;
      u32 high = last >> LOG2_CHUNK * level;
      // A few chunks too many cost less than a sort, once a sort has set a tight threshold.
      u32 keep = job.keep + END_CHUNKS;
      u32 tolerated = Team::any_team(level == top) ? 0 : keep + keep / 8;
      u32 kept = team.best(level <= top ? count : 0, keep, tolerated, threshold, [&](u32 i) {
        u32 at = candidate(i, level);
        u32 inside = min(max(at, low), high);
        Key key = key_of(((const StoredKey<T>*)keys.data)[inside]);
        if (at == low || at == high) return Entry<Key>::of(~Key{}, at);
        return at == inside && keys.valid(inside) ? Entry<Key>::of(key, at) : Entry<Key>{};
      });
      if (level > top) continue;
      for (u32 i = Team::lane(); i < kept; i += TEAM) parents[i] = team.buffer[i].position();
      has_parents = true;
      count = kept * CHUNK;
      if (threshold.exists()) threshold = Entry<Key>::of(threshold.key(), threshold.position() * CHUNK + CHUNK - 1);
    }
  }
};

// With DIRECT there are no bins and no pyramid.
template <class T, int TEAM, bool DIRECT>
DEVICE void select_rows(const Selection& job) {
  using Key = KeyOf<T>;
  constexpr int TEAMS = BLOCK / TEAM;
  extern __shared__ uint4 shared[];
  __shared__ u32 filled[TEAMS];
  const Scores& scores = job.scores;
  u8* memory = (u8*)shared + threadIdx.x / TEAM * (u32)job.team_bytes;
  if (TEAM == BLOCK && job.scratch) memory = job.scratch + blockIdx.x * job.team_bytes;
  Selector<Key, TEAM> team{(Entry<Key>*)memory, &filled[threadIdx.x / TEAM], (u32)job.capacity};

#pragma unroll 1
  for (u32 first_row = blockIdx.x * TEAMS; first_row < scores.rows.size; first_row += gridDim.x * TEAMS) {
    u32 row = min(first_row + threadIdx.x / TEAM, (u32)scores.rows.size - 1);
    u32 row_start = scores.rows.start(row);
    Candidates from = DIRECT ? Candidates{false, row_start, (u32)scores.rows.length(row)} : Candidates::of(scores, job.bins, row);
    if (row != first_row + threadIdx.x / TEAM) from.count = 0;
    u32 kept;
    if constexpr (DIRECT) {
      auto select = [&](auto entry_at) { return team.best_of_row(from.count, job.keep, entry_at); };
      kept = scores.values.validity ? select([&](u32 i) { return scores.entry<T>(from.start + i); })
                                    : select([&](u32 i) { return scores.present_entry<T>(from.start + i); });
    } else {
      Descent<T, TEAM> descent{team, (u32*)(team.buffer + team.capacity), from.start, from.start + from.count - 1, from.count};
      descent.run(job);
      kept = team.best(descent.count, job.keep, 0, descent.threshold, [&](u32 i) {
        u32 at = descent.candidate(i, 0);
        bool exists = at >= descent.first && at <= descent.last;
        if (from.binned) exists = (at = job.bins.winner(at)) != NO_WINNER;
        auto entry = scores.entry<T>(exists ? at : row_start);
        return exists ? entry : Entry<Key>{};
      });
    }
    u32 out = job.results.start(row);
#pragma unroll 1
    for (u32 i = team.lane(); i < kept; i += TEAM) {
      u32 at = team.buffer[i].position();
      ((T*)job.values.data)[out + i] = ((const T*)scores.values.data)[at];
      ((int*)job.indices.data)[out + i] = at - row_start;
    }
  }
}

#define SELECT_KERNELS(kind, T, team)                                                                                 \
  KERNEL select_direct_##team##_##kind(const __grid_constant__ Selection job) { select_rows<T, team, true>(job); } \
  KERNEL select_##team##_##kind(const __grid_constant__ Selection job) { select_rows<T, team, false>(job); }

#define TOPK_KERNELS(kind, T)                                                                                      \
  KERNEL summarize_##kind(Column values, i64 flip, Column lower, Column upper) { summarize<T>(values, flip, lower, upper); } \
  SELECT_KERNELS(kind, T, 8) SELECT_KERNELS(kind, T, 16) SELECT_KERNELS(kind, T, 32) SELECT_KERNELS(kind, T, 256)
FOR_EACH_KIND(TOPK_KERNELS)
