// The first step of an approximate top-k: rows are dealt into bins, and each bin keeps its best.
#include "hashing.cuh"
#include "offsets.cuh"
#include "reduction_size.cuh"
#include "topk_scores.cuh"

constexpr u64 ROTATION_SEED = 0x746F706Bull;

// A thread takes this many bins of a row, which share each lap's hash. Rows are padded to fit.
constexpr int BINS_PER_THREAD = 4;

// TopK.bins.
struct Binning {
  i64 k;
  i64 wanted_bins;
  i64 min_reduction;  // rows that would shrink by less get none

  DEVICE u32 bins(i64 n) const {
    i64 size = min(max(reduction_size(n, k, wanted_bins, 128, n).size, k), n);
    return size * min_reduction <= n ? size : 0;
  }
};

KERNEL bin_offsets(Offsets out, Scores scores, Binning binning) {
  out.write([&](int row) { return (binning.bins(scores.rows.length(row)) + BINS_PER_THREAD - 1) / BINS_PER_THREAD * BINS_PER_THREAD; });
}

// `shares` threads take turns on a bin's laps. Neighbouring bins read neighbouring elements.
template <class T>
DEVICE void find_winners(const Scores& scores, const Binning& binning, const Bins& out, int shares) {
  u32 threads = out.winners.size / BINS_PER_THREAD;
  FOR_EACH(i, (i64)threads * shares) {
    u32 share = i / threads;
    u32 thread = i % threads;
    int row = row_of(out.rows.offsets, out.rows.size, thread * BINS_PER_THREAD);
    u32 first_bin = thread - out.rows.start(row) / BINS_PER_THREAD;
    u32 stride = out.count(row) / BINS_PER_THREAD;
    u32 row_start = scores.rows.start(row);
    u32 n = scores.rows.length(row);
    u32 bins = binning.bins(n);
    u32 laps = (n - 1) / bins + 1;
    Entry<KeyOf<T>> best[BINS_PER_THREAD] = {};
#pragma unroll 2
    for (u32 lap = share; lap < laps; lap += shares) {
      u32 rotation = lap == 0 ? 0 : below(random_at(ROTATION_SEED, lap), bins);
#pragma unroll
      for (int j = 0; j < BINS_PER_THREAD; j++) {
        u32 bin = first_bin + j * stride;
        u32 index = lap * bins + bin - rotation + (bin < rotation ? bins : 0);
        auto entry = scores.entry<T>(row_start + min(index, n - 1));
        if (index < n) best[j] = better(best[j], entry);
      }
    }
#pragma unroll
    for (int j = 0; j < BINS_PER_THREAD; j++) {
      if (first_bin + j * stride >= bins || !best[j].exists()) continue;
      u32 bin = out.rows.start(row) + first_bin + j * stride;
      u32 holder = atomicCAS(&out.winner(bin), NO_WINNER, best[j].position());
      if (holder == NO_WINNER) atomicOr(&out.winners.validity[bin / 32], 1u << bin % 32);
      while (holder != NO_WINNER && best[j].beats(scores.entry<T>(holder))) {
        u32 found = atomicCAS(&out.winner(bin), holder, best[j].position());
        holder = found == holder ? NO_WINNER : found;
      }
    }
  }
}

#define WINNERS_KERNEL(kind, T) \
  KERNEL winners_##kind(Scores scores, Binning binning, Bins out, int shares) { find_winners<T>(scores, binning, out, shares); }
FOR_EACH_KIND(WINNERS_KERNEL)

// Where the winners themselves are the result, this gives each bin its place in it.
KERNEL winner_places(Offsets out, Bins bins) {
  out.write([&](int bin) { return bins.winners.valid(bin); });
}

KERNEL write_winners(Scores scores, Bins bins, const int* places, int* offsets, Column values, int* indices) {
  FOR_EACH(row, bins.rows.size + 1ll) offsets[row] = places[bins.rows.start(row)];
  FOR_EACH(bin, bins.winners.size) {
    if (!bins.winners.valid(bin)) continue;
    values.set_bits(places[bin], scores.values.bits(bins.winner(bin)));
    indices[places[bin]] = bins.winner(bin) - scores.rows.start(row_of(bins.rows.offsets, bins.rows.size, bin));
  }
}
