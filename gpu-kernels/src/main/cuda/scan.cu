// The segmented scan behind PrefixScan.java.
//
// A short row is one thread's plain loop. A longer row is cut into tiles from its own start, and
// scanned in a single pass with decoupled look-back. A tile folds the tiles before it strictly left
// to right, so neither timing nor the row's place in the batch changes a bit of the result. A row
// whose regrouped arithmetic is doubtful is redone as a plain loop.
#include <cub/block/block_scan.cuh>

#include "scan_steps.cuh"

constexpr int ITEMS = 8;

// An option: absent, one value per row, or one per element.
struct Operand {
  Column rows;
  Column values;

  // Where the value for this element is, or -1 for NULL.
  DEVICE i64 locate(i64 row, i64 position) const {
    if (!rows.present() || !rows.valid(row)) return -1;
    i64 at = rows.kind == LIST ? rows.start(row) + position : row;
    return values.valid(at) ? at : -1;
  }

  template <class T>
  DEVICE T get(i64 row, i64 position, T if_null) const {
    i64 at = locate(row, position);
    return at < 0 ? if_null : Bounds<T>::from(values.kind, values.bits(at));
  }

  DEVICE bool fits(i64 row, int length) const { return rows.kind != LIST || !rows.valid(row) || rows.length(row) == length; }
};

struct Scan {
  Operand x, weight, initial, reset, floor, cap;
  Column out;   // laid out like x's elements
  u8* redo;     // per row: take the plain loop
  int* fault;
  i64 op;
  i64 exclusive;
  i64 reverse;
  i64 refuse_overflow;

  DEVICE i64 position(i64 step, int length) const { return reverse ? length - 1 - step : step; }
};

// The running value, which is NULL until there is one.
template <class T>
struct Running {
  T value;
  bool exists;
};

// Several elements as one: whether any is not NULL, whether they restart the scan, and whether
// collapsing them was doubtful.
template <class T>
struct Stretch {
  Step<T> step;
  int flags;
};
constexpr int EXISTS = 1, RESTARTS = 2, DOUBTFUL = 4;

template <class Op>
struct Scanner {
  using T = typename Op::T;
  const Scan& scan;
  Op op;
  i64 row;
  int length;

  DEVICE static Step<T> plain(T x) { return {x, T(1), Bounds<T>::lowest(), Bounds<T>::highest()}; }

  DEVICE Step<T> step_at(i64 position, i64 bits) const {
    Step<T> step = plain(Bounds<T>::from(scan.x.values.kind, bits));
    if (Op::WEIGHTED) step.weight = scan.weight.get(row, position, step.weight);
    if (Op::CLAMPED) {
      step.floor = scan.floor.get(row, position, step.floor);
      step.cap = scan.cap.get(row, position, step.cap);
    }
    return step;
  }

  DEVICE bool exists_at(i64 position) const { return scan.x.values.valid(scan.x.rows.start(row) + position); }
  DEVICE bool restarts_at(i64 index, i64 position) const { return index == 0 || scan.reset.get(row, position, 0ll); }
  DEVICE Running<T> initial() const { return {scan.initial.get(row, 0, T{}), scan.initial.locate(row, 0) >= 0}; }

  DEVICE Running<T> advance(Running<T> y, const Step<T>& step, bool& doubtful) const {
    return {y.exists ? op.next(y.value, step, doubtful) : op.first(step), true};
  }

  // The plain loop's step for the index-th element in scan order. Returns the bits of its output.
  DEVICE i64 visit(Running<T>& y, i64 index, i64 bits, bool& doubtful) const {
    i64 position = scan.position(index, length);
    if (restarts_at(index, position)) y = initial();
    Running<T> before = y;
    if (exists_at(position)) y = advance(y, step_at(position, bits), doubtful);
    Running<T> output = scan.exclusive ? before : y;
    // Whether a value exists never depends on arithmetic, so a redone row marks the same NULLs.
    if (!output.exists) scan.out.set_null(scan.x.rows.start(row) + position);
    return to_bits(output.value);
  }

  DEVICE Stretch<T> stretch_at(i64 index, i64 bits) const {
    i64 position = scan.position(index, length);
    Stretch<T> element{step_at(position, bits), exists_at(position) ? EXISTS : 0};
    if (!restarts_at(index, position)) return element;
    Running<T> y = initial();
    return (*this)({plain(y.value), RESTARTS | (y.exists ? EXISTS : 0)}, element);
  }

  // a, then b.
  DEVICE Stretch<T> operator()(const Stretch<T>& a, const Stretch<T>& b) const {
    int carried = (a.flags | b.flags) & (RESTARTS | DOUBTFUL);
    if ((b.flags & RESTARTS) || !(a.flags & EXISTS)) return {b.step, b.flags | carried};
    if (!(b.flags & EXISTS)) return {a.step, a.flags | carried};
    bool doubtful = false;
    Step<T> step = op.then(a.step, b.step, doubtful);
    return {step, EXISTS | carried | (doubtful && !Op::RING ? DOUBTFUL : 0)};
  }

  DEVICE Running<T> apply(Running<T> y, const Stretch<T>& stretch, bool& doubtful) const {
    bool regrouped = stretch.flags & DOUBTFUL;
    if (stretch.flags & RESTARTS) y.exists = false;
    if (stretch.flags & EXISTS) y = advance(y, stretch.step, regrouped);
    doubtful |= regrouped && !Op::RING;
    return y;
  }
};

// Rows up to `longest`, and those marked for redoing.
template <class Op>
DEVICE void scan_in_order(const Scan& scan, Op op, int longest) {
  using T = typename Op::T;
  FOR_EACH(row, scan.x.rows.size) {
    int length = scan.x.rows.length(row);
    if (length > longest && !scan.redo[row]) continue;
    Scanner<Op> scanner{scan, op, row, length};
    Running<T> y{};
    bool overflow = false;
    for (i64 index = 0; index < length; index++) {
      i64 at = scan.x.rows.start(row) + scan.position(index, length);
      scan.out.set_bits(at, scanner.visit(y, index, scan.x.values.bits(at), overflow));
    }
    if (overflow && scan.refuse_overflow) *scan.fault = 1;
  }
}

// What a tile tells later tiles of its row: first its own stretch, then the value at its end.
enum Progress : int { PENDING, HAS_STRETCH, HAS_VALUE };
struct TileState {
  i64 step[4];
  i64 value;
  int flags;
  int exists;
  int progress;
  int padding[3];
};

template <class T>
DEVICE T from_bits(i64 bits) { return Bounds<T>::from(DOUBLE, bits); }

DEVICE void publish(volatile TileState& state, Progress progress) {
  __threadfence();
  state.progress = progress;
}

// The value before `tile`, in every lane of the calling warp. The row's first tile never waits.
template <class Op>
DEVICE Running<typename Op::T> look_back(const Scanner<Op>& scanner, volatile TileState* states, int first_tile,
                                         int tile, bool& doubtful) {
  using T = typename Op::T;
  int lane = threadIdx.x;
  int known = tile - 1;
  for (;; known -= WARP) {
    int progress = PENDING;
    while (known - lane >= first_tile && (progress = states[known - lane].progress) == PENDING) __nanosleep(20);
    if (u32 finished = __ballot_sync(WHOLE_WARP, progress == HAS_VALUE)) {
      known -= __ffs(finished) - 1;
      break;
    }
  }
  __threadfence();
  __syncwarp();
  Running<T> y{from_bits<T>(states[known].value), states[known].exists != 0};
  for (int first = known + 1; first < tile; first += WARP) {
    volatile TileState& state = states[min(first + lane, tile - 1)];
    Step<T> step{from_bits<T>(state.step[0]), from_bits<T>(state.step[1]), from_bits<T>(state.step[2]),
                 from_bits<T>(state.step[3])};
    int flags = state.flags;
    for (int i = 0; i < min(WARP, tile - first); i++) {
      Stretch<T> next{{__shfl_sync(WHOLE_WARP, step.x, i)}, __shfl_sync(WHOLE_WARP, flags, i)};
      if (Op::WEIGHTED) next.step.weight = __shfl_sync(WHOLE_WARP, step.weight, i);
      if (Op::CLAMPED) {
        next.step.floor = __shfl_sync(WHOLE_WARP, step.floor, i);
        next.step.cap = __shfl_sync(WHOLE_WARP, step.cap, i);
      }
      y = scanner.apply(y, next, doubtful);
    }
  }
  return y;
}

// `tiles` holds each row's first tile. Blocks take tiles in the order they start, so that a tile
// only ever waits for one that is running.
template <class Op, int THREADS>
DEVICE void scan_tile(const Scan& scan, Op op, const int* tiles, volatile TileState* states, int* next_tile) {
  using T = typename Op::T;
  using BlockScan = cub::BlockScan<Stretch<T>, THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename BlockScan::TempStorage storage;
  __shared__ i64 exchange[THREADS * (ITEMS + 1)];  // padded against bank conflicts
  __shared__ int shared_tile;
  __shared__ Running<T> shared_carry;

  if (threadIdx.x == 0) shared_tile = atomicAdd(next_tile, 1);
  __syncthreads();
  int tile = shared_tile;
  int row = row_of(tiles, scan.x.rows.size, tile);
  int length = scan.x.rows.length(row);
  Scanner<Op> scanner{scan, op, row, length};

  // Memory is read and written striped across threads; each thread scans a contiguous run.
  i64 tile_start = (i64)(tile - tiles[row]) * THREADS * ITEMS;
  i64 striped_at = scan.x.rows.start(row) + scan.position(tile_start + threadIdx.x, length);
  int stride = scan.reverse ? -THREADS : THREADS;
  int striped_count = steps_below(tile_start + threadIdx.x, THREADS, length);
  auto striped = [&](int j) -> i64& { return exchange[(j * THREADS + threadIdx.x) * (ITEMS + 1) / ITEMS]; };
  i64* run = &exchange[threadIdx.x * (ITEMS + 1)];
  i64 run_start = tile_start + threadIdx.x * ITEMS;
  int run_length = min(ITEMS, steps_below(run_start, 1, length));

  i64 bits[ITEMS];
  scan.x.values.load(striped_at, stride, striped_count, bits);
#pragma unroll
  for (int j = 0; j < ITEMS; j++) striped(j) = bits[j];
  __syncthreads();

  Stretch<T> mine{};
#pragma unroll 1
  for (int j = 0; j < run_length; j++) mine = scanner(mine, scanner.stretch_at(run_start + j, run[j]));
  Stretch<T> before, whole;
  BlockScan(storage).ExclusiveScan(mine, before, Stretch<T>{}, scanner, whole);

  bool doubtful = false;
  if (threadIdx.x < WARP) {
    volatile TileState& state = states[tile];
    Running<T> carry{};
    if (tile > tiles[row]) {
      if (threadIdx.x == 0) {
        state.step[0] = to_bits(whole.step.x);
        state.step[1] = to_bits(whole.step.weight);
        state.step[2] = to_bits(whole.step.floor);
        state.step[3] = to_bits(whole.step.cap);
        state.flags = whole.flags;
        publish(state, HAS_STRETCH);
      }
      carry = look_back(scanner, states, tiles[row], tile, doubtful);
    }
    if (threadIdx.x == 0) {
      Running<T> end = scanner.apply(carry, whole, doubtful);
      state.value = to_bits(end.value);
      state.exists = end.exists;
      publish(state, HAS_VALUE);
      shared_carry = carry;
    }
  }
  __syncthreads();

  Running<T> y = scanner.apply(shared_carry, before, doubtful);
  bool overflow = false;
#pragma unroll 1
  for (int j = 0; j < run_length; j++) run[j] = scanner.visit(y, run_start + j, run[j], overflow);
  if (overflow && Op::RING) {
    if (scan.refuse_overflow) *scan.fault = 1;
  } else if (overflow || doubtful) {
    scan.redo[row] = 1;
  }
  __syncthreads();
#pragma unroll
  for (int j = 0; j < ITEMS; j++) {
    if (j < striped_count) scan.out.set_bits(striped_at + j * stride, striped(j));
  }
}

// Refuses options that do not fit their row, before any kernel reads them.
KERNEL check_options(Scan scan, int floating) {
  FOR_EACH(row, scan.x.rows.size) {
    if (!scan.x.rows.valid(row)) continue;
    int length = scan.x.rows.length(row);
    bool crossed = floating ? scan.floor.get(row, 0, -(double)INFINITY) > scan.cap.get(row, 0, (double)INFINITY)
                            : scan.floor.get(row, 0, I64_MIN) > scan.cap.get(row, 0, I64_MAX);
    if (crossed || !scan.weight.fits(row, length) || !scan.reset.fits(row, length)) *scan.fault = 1;
  }
}

// The tiles of `threads` threads in each row whose length is in (shortest, longest].
KERNEL count_tiles(Column rows, int shortest, int longest, int threads, int* tiles) {
  FOR_EACH(row, rows.size) {
    int length = rows.length(row);
    tiles[row] = length > shortest && length <= longest ? steps_below(0, threads * ITEMS, length) : 0;
  }
}

#define SCAN_KERNELS(name, make_op)                                                          \
  KERNEL name##_in_order(const __grid_constant__ Scan scan, int longest) {                   \
    scan_in_order(scan, make_op, longest);                                                   \
  }                                                                                          \
  KERNEL name##_tiles_32(const __grid_constant__ Scan scan, const int* tiles, TileState* states, int* next) {  \
    scan_tile<decltype(make_op), WARP>(scan, make_op, tiles, states, next);                  \
  }                                                                                          \
  KERNEL name##_tiles_256(const __grid_constant__ Scan scan, const int* tiles, TileState* states, int* next) { \
    scan_tile<decltype(make_op), BLOCK>(scan, make_op, tiles, states, next);                 \
  }

SCAN_KERNELS(sum_long, Sum<i64>{})
SCAN_KERNELS(sum_double, Sum<double>{})
SCAN_KERNELS(product_long, Product<i64>{})
SCAN_KERNELS(product_double, Product<double>{})
SCAN_KERNELS(recurrence_long, Recurrence<i64>{})
SCAN_KERNELS(recurrence_double, Recurrence<double>{})
SCAN_KERNELS(clamped_long, ClampedSum<i64>{})
SCAN_KERNELS(clamped_double, ClampedSum<double>{})
SCAN_KERNELS(pick, (Pick{{}, (ScanOp)scan.op, scan.x.values.kind}))
