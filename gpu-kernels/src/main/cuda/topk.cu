// Kernels behind kernels/topk. Each step narrows every row to fewer candidates, which are indices
// into the row; the last sorts them.
#include <cub/block/block_scan.cuh>

#include "hashing.cuh"

constexpr int NONE = -1;
constexpr u64 ROTATION_SEED = 0x746F706Bull;

// A score and its index in the row. Higher keys are better; ties go to the lower index.
struct Entry {
  i64 key;
  u32 index;

  DEVICE static Entry none() { return {I64_MIN, (u32)NONE}; }
  DEVICE bool exists() const { return index != (u32)NONE; }
  DEVICE bool beats(const Entry& other) const { return key > other.key || (key == other.key && index < other.index); }

  DEVICE Entry of_lane(int lane) const {
    return {__shfl_sync(WHOLE_WARP, key, lane), __shfl_sync(WHOLE_WARP, index, lane)};
  }
};

struct Scores {
  Column rows;
  Column values;
  i64 flip;  // all ones when the smallest are wanted

  DEVICE Entry entry(i64 row_start, int index) const {
    if (index == NONE || !values.valid(row_start + index)) return Entry::none();
    return {values.order_key(row_start + index) ^ flip, (u32)index};
  }
};

// What is left of each row, NONE-padded. With no `indices`, every element is a candidate.
struct Candidates {
  const int* offsets;
  int* indices;

  DEVICE int count(const Scores& scores, i64 row) const {
    return indices ? offsets[row + 1] - offsets[row] : scores.rows.length(row);
  }
  DEVICE int at(i64 row, i64 i) const { return indices ? indices[offsets[row] + i] : (int)i; }
};

// ReductionSize.java.
struct Reduction {
  i64 size;
  int log2;
};

DEVICE Reduction reduction_size(i64 n, i64 k, i64 wanted_bins, i64 tile, i64 whole) {
  if (n <= tile) return {n, 0};
  if (k == 1) return {tile, 64 - __clzll((whole - 1) / tile)};
  int log2 = 63 - __clzll(whole / min(max(wanted_bins, tile), whole));
  if (log2 == 0) return {n, 0};
  log2 = min(log2, 64 - __clzll(n / tile - 1));
  return {(i64)((u64)tile * (((n - 1) / tile >> log2) + 1)), log2};
}

KERNEL reduction_sizes(Column n, Column k, Column recall, Column rank, Column override, i64* sizes, int* log2s,
                       u32* validity, int* fault) {
  FOR_EACH(row, n.size) {
    if (!(n.valid(row) && k.valid(row) && recall.valid(row) && rank.valid(row) && override.valid(row))) {
      clear_valid(validity, row);
      continue;
    }
    double target = (float)number_of(recall.kind, recall.bits(row));
    i64 whole = override.bits(row) < 0 ? n.bits(row) : override.bits(row);
    bool exact = k.bits(row) == 1 || target == 1;
    double bins = exact ? INFINITY : (double)(1 - k.bits(row)) / log(target);
    // So close to a whole number, the last bit of the logarithm decides, and the JVM's is the rule.
    bool doubtful = !exact && fabs(bins - rint(bins)) <= bins * 0x1p-48;
    if (n.bits(row) < 0 || k.bits(row) < 1 || !(target > 0 && target <= 1) || rank.bits(row) < 1 ||
        whole < n.bits(row) || doubtful) {
      *fault = 1;
      continue;
    }
    Reduction result =
        reduction_size(n.bits(row), k.bits(row), __double2ll_rz(bins), rank.bits(row) == 1 ? 1024 : 128, whole);
    sizes[row] = result.size;
    log2s[row] = result.log2;
  }
}

// TopK.bins.
struct Binning {
  i64 k;
  i64 wanted_bins;
  i64 min_reduction;  // rows that would shrink by less stay whole

  DEVICE int bins(i64 n) const {
    i64 size = min(max(reduction_size(n, k, wanted_bins, 128, n).size, k), n);
    return size * min_reduction <= n ? size : n;
  }
};

KERNEL count_bins(Scores scores, Binning binning, int* lengths) {
  FOR_EACH(row, scores.rows.size) lengths[row] = binning.bins(scores.rows.length(row));
}

// A thread per bin. Neighbouring bins read neighbouring elements, in each lap of the row.
KERNEL bin_winners(Scores scores, Candidates out) {
  FOR_EACH(i, out.offsets[scores.rows.size]) {
    int row = row_of(out.offsets, scores.rows.size, i);
    int bins = out.offsets[row + 1] - out.offsets[row];
    int bin = i - out.offsets[row];
    int n = scores.rows.length(row);
    Entry best = Entry::none();
    for (i64 lap = 0; lap * bins < n; lap++) {
      int column = bin - (lap == 0 ? 0 : (int)below(random_at(ROTATION_SEED, lap), bins));
      i64 index = lap * bins + (column < 0 ? column + bins : column);
      Entry entry = scores.entry(scores.rows.start(row), index < n ? index : NONE);
      if (entry.beats(best)) best = entry;
    }
    out.indices[i] = best.index;
  }
}

// A row's candidates are cut into pieces of `span`, and each piece keeps its best k.
KERNEL count_pieces(Scores scores, Candidates in, int k, int span, int* pieces, int* lengths) {
  FOR_EACH(row, scores.rows.size) {
    int count = in.count(scores, row);
    pieces[row] = count / span + (count % span > 0);
    lengths[row] = count / span * k + min(count % span, k);
  }
}

struct Piece {
  i64 row;
  i64 row_start;
  i64 from;
  i64 to;
  int* out;
  int kept;

  DEVICE Piece(const Scores& scores, const Candidates& in, const int* pieces, i64 piece, int k, int span,
               const Candidates& result) {
    row = row_of(pieces, scores.rows.size, piece);
    row_start = scores.rows.start(row);
    from = (piece - pieces[row]) * span;
    to = min(from + span, (i64)in.count(scores, row));
    out = result.indices + result.offsets[row] + (piece - pieces[row]) * k;
    kept = min((i64)k, to - from);
  }
};

// For k up to 32: one read. Lane i of a warp holds the i-th best so far, and most elements lose one
// comparison with the k-th. The output is sorted.
KERNEL select_in_warp(Scores scores, Candidates in, const int* pieces, int k, int span, Candidates result) {
  constexpr int ITEMS = 4;
  int lane = team_lane(WARP);
  FOR_EACH_TEAM(p, pieces[scores.rows.size], WARP) {
    Piece piece(scores, in, pieces, p, k, span, result);
    Entry mine = Entry::none();
    Entry worst = mine;
    for (i64 first = piece.from; first < piece.to; first += ITEMS * WARP) {
      i64 bits[ITEMS];
      int count = steps_below(first + lane, WARP, piece.to);
      if (!in.indices) scores.values.load(piece.row_start + first + lane, WARP, count, bits);
#pragma unroll
      for (int j = 0; j < ITEMS; j++) {
        i64 i = first + j * WARP + lane;
        Entry entry = Entry::none();
        if (j < count && in.indices) {
          entry = scores.entry(piece.row_start, in.at(piece.row, i));
        } else if (j < count && scores.values.valid(piece.row_start + i)) {
          entry = {order_key_of(scores.values.kind, bits[j]) ^ scores.flip, (u32)i};
        }
        while (u32 better = __ballot_sync(WHOLE_WARP, entry.beats(worst))) {
          int source = __ffs(better) - 1;
          Entry winner = entry.of_lane(source);
          Entry above = mine.of_lane(max(lane - 1, 0));
          if (winner.beats(mine)) mine = lane > 0 && winner.beats(above) ? above : winner;
          if (lane == source) entry = Entry::none();
          worst = mine.of_lane(k - 1);
        }
      }
    }
    if (lane < piece.kept) piece.out[lane] = mine.index;
  }
}

// An entry as 96 bits, larger where it is better.
using Rank = unsigned __int128;
DEVICE Rank rank_of(const Entry& entry) { return (Rank)((u64)entry.key ^ (u64)I64_MIN) << 32 | ~entry.index; }

// For larger k: a block finds the k-th best a byte at a time, and stops as soon as it is unique.
KERNEL select_in_block(Scores scores, Candidates in, const int* pieces, int k, int span, Candidates result) {
  using Scan = cub::BlockScan<int, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage storage;
  __shared__ int histogram[BLOCK];
  __shared__ int chosen, better, tied, written;
  Piece piece(scores, in, pieces, blockIdx.x, k, span, result);
  Rank threshold = 0;
  int wanted = piece.kept;
  bool unique = piece.to - piece.from == piece.kept;
  for (int shift = 88; shift >= 0 && !unique; shift -= 8) {
    histogram[threadIdx.x] = 0;
    __syncthreads();
    for (i64 i = piece.from + threadIdx.x; i < piece.to; i += BLOCK) {
      Rank rank = rank_of(scores.entry(piece.row_start, in.at(piece.row, i)));
      if ((rank ^ threshold) >> (shift + 8) == 0) atomicAdd(&histogram[(int)(rank >> shift) & 255], 1);
    }
    __syncthreads();
    int digit = BLOCK - 1 - threadIdx.x;
    int count = histogram[digit];
    int above;
    Scan(storage).ExclusiveSum(count, above);
    if (above < wanted && wanted <= above + count) {
      chosen = digit;
      better = above;
      tied = count;
    }
    __syncthreads();
    threshold |= (Rank)chosen << shift;
    wanted -= better;
    unique = tied == wanted;
  }
  if (threadIdx.x == 0) written = 0;
  __syncthreads();
  for (i64 i = piece.from + threadIdx.x; i < piece.to; i += BLOCK) {
    Entry entry = scores.entry(piece.row_start, in.at(piece.row, i));
    if (entry.exists() && rank_of(entry) >= threshold) piece.out[atomicAdd(&written, 1)] = entry.index;
  }
  __syncthreads();
  for (i64 i = written + threadIdx.x; i < piece.kept; i += BLOCK) piece.out[i] = NONE;
}

// A block per row: a bitonic network whose comparisons all point one way, so any length will do.
KERNEL sort_candidates(Scores scores, Candidates candidates) {
  int* indices = candidates.indices + candidates.offsets[blockIdx.x];
  int count = candidates.count(scores, blockIdx.x);
  i64 row_start = scores.rows.start(blockIdx.x);
  for (i64 run = 2; run / 2 < count; run *= 2) {
    for (i64 distance = run / 2; distance > 0; distance /= 2) {
      for (i64 i = threadIdx.x; i < count; i += BLOCK) {
        i64 partner = i ^ (distance == run / 2 ? run - 1 : distance);
        if (partner < i || partner >= count) continue;
        int first = indices[i];
        int second = indices[partner];
        if (scores.entry(row_start, second).beats(scores.entry(row_start, first))) {
          indices[i] = second;
          indices[partner] = first;
        }
      }
      __syncthreads();
    }
  }
}

// Calls visit(rank, index) for each candidate that is not padding, and returns how many there are.
template <class Visit>
DEVICE int visit_winners(const Scores& scores, const Candidates& winners, i64 row, int team, Visit visit) {
  int count = winners.count(scores, row);
  int seen = 0;
  for (i64 first = 0; first < count; first += team) {
    i64 i = first + team_lane(team);
    int index = i < count ? winners.at(row, i) : NONE;
    u32 present = __ballot_sync(team_mask(team), index != NONE) & team_mask(team);
    if (index != NONE) visit(seen + __popc(present & ((1u << threadIdx.x % WARP) - 1)), index);
    seen += __popc(present);
  }
  return seen;
}

KERNEL count_winners(Scores scores, Candidates winners, int team, int* lengths) {
  FOR_EACH_TEAM(row, scores.rows.size, team) {
    int count = visit_winners(scores, winners, row, team, [](int, int) {});
    if (team_lane(team) == 0) lengths[row] = count;
  }
}

KERNEL write_winners(Scores scores, Candidates winners, int team, const int* offsets, Column values, int* indices) {
  FOR_EACH_TEAM(row, scores.rows.size, team) {
    visit_winners(scores, winners, row, team, [&](int rank, int index) {
      values.set_bits(offsets[row] + rank, scores.values.bits((i64)scores.rows.start(row) + index));
      indices[offsets[row] + rank] = index;
    });
  }
}
