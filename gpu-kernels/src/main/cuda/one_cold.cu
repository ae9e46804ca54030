// OneCold.java. A team of lanes takes a row; one that is long for its team is left in pieces.
#include <cub/block/block_reduce.cuh>

#include "order.cuh"

constexpr int PIECE = 2048;

// The best of some scores, and whether any is not zero.
struct Hottest {
  Entry<u64> best;
  bool any_hot;
};

struct Piece {
  Hottest hottest;
  int row;
  int start;
};

struct Decoding {
  Column rows;
  Column scores;
  Column out;
  Piece* pieces;
  int* counts;  // of rows that do not fit the labels, then of pieces
  i64 labels;   // negative when the call has none

  DEVICE void write(int row, const Hottest& hottest) const {
    int position = hottest.best.position() - rows.start(row);
    u64 key = hottest.best.key();
    bool is_nan = (scores.kind == FLOAT && key == ~0u) || (scores.kind == DOUBLE && key == ~0ull);
    ((int*)out.data)[row] = position;
    if (!hottest.any_hot || is_nan || position == labels) out.set_null(row);
  }
};

// For scores[start, end), in each lane of the team. The whole warp calls this.
template <class T>
DEVICE Hottest find_hottest(const Column& scores, u32 start, u32 end, int team) {
  constexpr int ITEMS = 8;
  using Scored = Entry<KeyOf<T>>;
  Scored best{};
  bool any_hot = false;
  auto search = [&](bool nullable) {
#pragma unroll 1
    for (u32 first = start + team_lane(team); first < end; first += ITEMS * team) {
#pragma unroll
      for (int j = 0; j < ITEMS; j++) {
        // Meeting the last score twice does no harm, and spares a branch.
        u32 at = min(first + j * team, end - 1);
        T score = ((const T*)scores.data)[at];
        bool valid = !nullable || (scores.validity[at / 32] >> at % 32 & 1);
        any_hot |= valid & (score != 0);
        best = better(best, valid ? Scored::of(key_of(score), at) : Scored{});
      }
    }
  };
  scores.validity ? search(true) : search(false);
  for (int distance = team / 2; distance > 0; distance /= 2) {
    best = better(best, Scored::of(__shfl_xor_sync(WHOLE_WARP, best.key(), distance),
                                   __shfl_xor_sync(WHOLE_WARP, best.position(), distance)));
  }
  return {Entry<u64>::of(best.key(), best.position()), (__ballot_sync(WHOLE_WARP, any_hot) & team_mask(team)) != 0};
}

template <class T>
DEVICE void decode_rows(const Decoding& job, int log2_team, int longest) {
  int team = 1 << log2_team;
  i64 row = thread_index() >> log2_team;
  bool exists = row < job.rows.size;
  int length = exists ? job.rows.length(row) : 0;
  int start = exists ? job.rows.start(row) : 0;
  Hottest hottest = find_hottest<T>(job.scores, start, start + (length > longest ? 0 : length), team);
  if (exists && team_lane(team) == 0) {
    if (job.labels >= 0 && job.rows.valid(row) && length != job.labels && length - 1 != job.labels) job.counts[0] = 1;
    if (length <= longest) job.write(row, hottest);
  }
  if (length <= longest) return;
  int pieces = (length - 1) / PIECE + 1;
  int first = team_lane(team) == 0 ? atomicAdd(&job.counts[1], pieces) : 0;
  first = __shfl_sync(team_mask(team), first, 0, team);
  for (int i = team_lane(team); i < pieces; i += team) {
    job.pieces[first + i].row = row;
    job.pieces[first + i].start = start + i * PIECE;
  }
}

template <class T>
DEVICE void decode_pieces(const Decoding& job) {
  FOR_EACH_TEAM(i, job.counts[1], WARP) {
    Piece& piece = job.pieces[i];
    u32 end = min((u32)piece.start + PIECE, (u32)job.rows.start(piece.row + 1));
    Hottest hottest = find_hottest<T>(job.scores, piece.start, end, WARP);
    if (team_lane(WARP) == 0) piece.hottest = hottest;
  }
}

#define ONE_COLD_KERNELS(kind, T)                                                                              \
  KERNEL rows_##kind(Decoding job, int log2_team, int longest) { decode_rows<T>(job, log2_team, longest); } \
  KERNEL pieces_##kind(Decoding job) { decode_pieces<T>(job); }
FOR_EACH_KIND(ONE_COLD_KERNELS)

// A block for each row's first piece; its others follow it.
KERNEL join_pieces(Decoding job) {
  using Reduce = cub::BlockReduce<Hottest, BLOCK>;
  __shared__ Reduce::TempStorage storage;
  auto join = [](const Hottest& a, const Hottest& b) { return Hottest{better(a.best, b.best), a.any_hot || b.any_hot}; };
  for (int first = blockIdx.x; first < job.counts[1]; first += gridDim.x) {
    int row = job.pieces[first].row;
    if (job.pieces[first].start != job.rows.start(row)) continue;
    Hottest hottest{};
    int pieces = (job.rows.length(row) - 1) / PIECE + 1;
#pragma unroll 4
    for (int i = threadIdx.x; i < pieces; i += BLOCK) hottest = join(hottest, job.pieces[first + i].hottest);
    hottest = Reduce(storage).Reduce(hottest, join);
    if (threadIdx.x == 0) job.write(row, hottest);
    __syncthreads();
  }
}
