// One block's work on a span, which it holds in shared memory.
//
// Tiles are cut into runs, and a thread takes the runs that start among its own ITEMS elements, as a
// block takes tiles. Only its last run can be continued by the next thread.
#pragma once
#include <cub/block/block_scan.cuh>

#include "scan_layout.cuh"

// The running value, which is NULL until there is one.
template <class T>
struct Running {
  T value;
  int exists;
};

template <class Op>
struct BlockScanner {
  using T = typename Op::T;
  using Step = typename Op::Step;

  // Odd, so that neighbouring threads' runs lie in different banks.
  static constexpr int ITEMS = Op::WEIGHTS_VARY ? 7 : 15;
  static constexpr int CAPACITY = BLOCK * ITEMS;

  // Several elements as one: whether any is not NULL, whether they restart the scan, and whether
  // collapsing them was doubtful.
  struct Stretch {
    Step step;
    int flags;
  };
  static constexpr int EXISTS = 1, RESTARTS = 2, DOUBTFUL = 4;

  struct Then {
    DEVICE Stretch operator()(const Stretch& a, const Stretch& b) const {
      bool doubtful = false;
      Step both = Op::then(a.step, b.step, doubtful);
      if (b.flags & RESTARTS) return b;
      int flags = a.flags | b.flags;
      if (!(a.flags & b.flags & EXISTS)) return {a.flags & EXISTS ? a.step : b.step, flags};
      return {both, flags | (doubtful && !Op::EXACT ? DOUBTFUL : 0)};
    }
  };

  // Up to ITEMS elements of one row. The masks have a bit for each.
  struct Run {
    int row;
    u32 start;
    int count;  // 0 for none
    u32 exists;
    u32 restarts;
    Step options;
  };

  using ExactScan = cub::BlockScan<Stretch, BLOCK, cub::BLOCK_SCAN_WARP_SCANS>;

  struct Storage {
    T values[CAPACITY];
    T weights[Op::WEIGHTS_VARY ? CAPACITY : 1];
    Stretch stretches[Op::ROUNDS ? BLOCK : 1];
    typename ExactScan::TempStorage exact_scan;
  };

  const Scan& scan;
  Storage& storage;
  Span span;

  DEVICE int size() const { return span.end - span.begin; }
  DEVICE u32 my_begin() const { return span.begin + threadIdx.x * ITEMS; }

  // Calls use(j, slot) for the j-th element that this thread moves, with its place in the storage.
  template <class Use>
  DEVICE void for_each_striped(Use use) const {
    int slot = scan.reverse ? size() - 1 - threadIdx.x : threadIdx.x;
    int stride = scan.reverse ? -BLOCK : BLOCK;
#pragma unroll
    for (int j = 0; j < ITEMS; j++, slot += stride) {
      if (j * BLOCK < size() - (int)threadIdx.x) use(j, slot);
    }
  }

  DEVICE void fetch(const Column& column, int shift, i64 (&bits)[ITEMS]) const {
    with_width_of(column.kind, [&](auto width) {
      auto mine = (const decltype(width)*)column.data + (scan.stored(span.begin, size()) + shift + threadIdx.x);
      for_each_striped([&](int j, int) { bits[j] = mine[j * BLOCK]; });
    });
  }

  DEVICE void stage(Kind kind, const i64 (&bits)[ITEMS], T* to) const {
    auto as = [&](Kind known) { for_each_striped([&](int j, int slot) { to[slot] = value_of<T>(known, bits[j]); }); };
    if (!Op::ROUNDS || kind == DOUBLE) {
      as(DOUBLE);
    } else if (kind == FLOAT) {
      as(FLOAT);
    } else {
      as(LONG);
    }
  }

  DEVICE void load() const {
    i64 values[ITEMS] = {};
    fetch(scan.x.values, 0, values);
    if constexpr (Op::WEIGHTS_VARY) {
      if (scan.findings->scattered_weights) {
        for (u32 at = span.begin + threadIdx.x; at < span.end; at += BLOCK) {
          int row = scan.row_at(at, span.first_row, span.last_row);
          if (scan.x.rows.valid(scan.stored_row(row))) storage.weights[at - span.begin] = scan.option(scan.weight, row, at, T(1));
        }
      } else {
        i64 weights[ITEMS] = {};
        fetch(scan.weight.values, scan.weight.rows.start(0) - scan.x.rows.start(0), weights);
        stage(scan.weight.values.kind, weights, storage.weights);
      }
    }
    stage(scan.x.values.kind, values, storage.values);
    __syncthreads();
  }

  DEVICE void store() const {
    __syncthreads();
    auto as = [&](auto width) {
      auto mine = (decltype(width)*)scan.out.data + (scan.stored(span.begin, size()) + threadIdx.x);
      for_each_striped([&](int j, int slot) { mine[j * BLOCK] = to_bits(storage.values[slot]); });
    };
    with_width_of(Op::ANY_WIDTH ? scan.out.kind : sizeof(T) == 8 ? DOUBLE : FLOAT, as);
  }

  // A run's mask in scan order from one in stored order, or the other way round.
  DEVICE u32 oriented(u32 mask, int count) const { return scan.reverse ? __brev(mask) >> (32 - count) : mask; }

  // This thread's last run that starts before `end`, in a row up to `row`.
  DEVICE Run run_before(u32 end, int row) const {
    if (end <= my_begin()) return {};
    // Among short rows the one before is the likely one, which saves a search.
    if (scan.row_start(row) >= end && scan.row_start(--row) >= end) row = scan.row_at(end - 1, span.first_row, row);
    u32 row_start = scan.row_start(row);
    u32 start = end - 1 - (end - 1 - max(row_start, span.begin)) % ITEMS;
    if (start < my_begin()) return {};
    int count = min(min(scan.row_start(row + 1), span.end) - start, (u32)ITEMS);
    Run run{row, start, count, 0, start == row_start, Op::plain(T{})};
    if (!scan.x.rows.valid(scan.stored_row(row))) return run;
    run.exists = oriented(scan.x.values.valid_rows(scan.stored(start, count), count), count);
    if (scan.reset.rows.present()) {
#pragma unroll 1
      for (int j = 0; j < count; j++) run.restarts |= (scan.option(scan.reset, row, start + j, 0ll) != 0) << j;
    }
    if constexpr (Op::WEIGHTED && !Op::WEIGHTS_VARY) run.options.weight = scan.option(scan.weight, row, start, T(1));
    if constexpr (Op::CLAMPED) {
      // A bound of NaN binds nothing.
      T floor = scan.option(scan.floor, row, start, run.options.floor);
      T cap = scan.option(scan.cap, row, start, run.options.cap);
      if (floor == floor) run.options.floor = floor;
      if (cap == cap) run.options.cap = cap;
    }
    return run;
  }

  DEVICE Run last_run() const { return run_before(min(my_begin() + ITEMS, span.end), span.last_row); }
  DEVICE Run previous(const Run& run) const { return run_before(run.start, run.row); }

  DEVICE T& slot(const Run& run, int j) const { return (storage.values + (run.start - span.begin))[j]; }

  DEVICE Step step(const Run& run, int j) const {
    Step step = run.options;
    step.x = slot(run, j);
    if constexpr (Op::WEIGHTS_VARY) step.weight = (storage.weights + (run.start - span.begin))[j];
    return step;
  }

  DEVICE Running<T> initial(const Run& run) const {
    int at = scan.initial.locate(scan.stored_row(run.row), 0);
    if (at < 0) return {};
    return {value_of<T>(scan.initial.values.kind, scan.initial.values.bits(at)), true};
  }

  DEVICE Stretch collapse(const Run& run) const {
    Stretch stretch{};
    u32 left = run.exists;
    if (run.restarts) {
      Running<T> y = initial(run);
      stretch = {Op::plain(y.value), RESTARTS | (y.exists ? EXISTS : 0)};
      left &= ~low_bits(31 - __clz(run.restarts));
    }
    if (left && !(stretch.flags & EXISTS)) {
      stretch = {step(run, __ffs(left) - 1), stretch.flags | EXISTS};
      left &= left - 1;
    }
    bool doubtful = false;
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
      if (left >> j & 1) stretch.step = Op::then(stretch.step, step(run, j), doubtful);
    }
    if (doubtful && !Op::EXACT) stretch.flags |= DOUBTFUL;
    return stretch;
  }

  // The stretch of the threads before this one, and in `whole` that of all.
  DEVICE Stretch exclusive_scan(Stretch mine, Stretch& whole) const {
    if constexpr (Op::ROUNDS) {
      // Kogge-Stone groups a row's runs by their distance from its first, wherever that is. CUB's
      // scans group them by warp.
#pragma unroll 1
      for (int distance = 1;; distance *= 2) {
        storage.stretches[threadIdx.x] = mine;
        __syncthreads();
        if (distance == BLOCK) break;
        if (threadIdx.x >= distance) mine = Then()(storage.stretches[threadIdx.x - distance], mine);
        __syncthreads();
      }
      whole = storage.stretches[BLOCK - 1];
      return threadIdx.x == 0 ? Stretch{} : storage.stretches[threadIdx.x - 1];
    } else {
      ExactScan(storage.exact_scan).ExclusiveScan(mine, mine, Stretch{}, Then(), whole);
      return mine;
    }
  }

  // The value after a stretch that restarts.
  DEVICE static Running<T> value_after(const Stretch& stretch) { return {Op::first(stretch.step), stretch.flags & EXISTS}; }

  // The plain loop over a run, from `y` on. With WRITE its results replace the values.
  template <bool WRITE>
  DEVICE Running<T> walk(const Run& run, Running<T> y, bool& overflow) const {
    int done = 0;
    u32 nulls = 0;
#pragma unroll 1
    for (; done < run.count && (!y.exists || run.restarts >> done); done++) {
      if (run.restarts >> done & 1) y = initial(run);
      Running<T> before = y;
      if (run.exists >> done & 1) {
        Step next = step(run, done);
        y = {y.exists ? Op::next(y.value, next, overflow) : Op::first(next), true};
      }
      Running<T> result = scan.exclusive ? before : y;
      if (WRITE) slot(run, done) = result.value;
      nulls |= !result.exists << done;
    }
    // Only the extent of a NULL row can be missing from a result that has no mask.
    if (WRITE && nulls && scan.out.validity) scan.out.set_nulls(scan.stored(run.start, run.count), oriented(nulls, run.count));

    // From here on there is a value and no restart.
    u32 rest = low_bits(run.count) & ~low_bits(done);
    u32 steps = rest & run.exists;
    bool exclusive = scan.exclusive;
#pragma unroll
    for (int j = 0; j < ITEMS; j++) {
      T before = y.value;
      if (steps >> j & 1) y.value = Op::next(y.value, step(run, j), overflow);
      if (WRITE && (rest >> j & 1)) slot(run, j) = exclusive ? before : y.value;
    }
    return y;
  }
};
