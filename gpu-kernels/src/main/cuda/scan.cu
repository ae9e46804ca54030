// The segmented scan behind PrefixScan.java, in one pass over the values. Rows whose regrouped
// arithmetic was doubtful get a second pass, which gives the plain loop's bits.
#include "scan_block.cuh"

// Plans each window, and refuses options that do not fit their row before any kernel reads them.
KERNEL plan(const __grid_constant__ Scan scan, int windows, int tile, int capacity, int rows_to_check, int floating) {
  FOR_EACH(window, windows) scan.plan(window, tile, capacity);
  const Column& rows = scan.x.rows;
  const Column& weights = scan.weight.rows;
  FOR_EACH(row, rows_to_check) {
    if (weights.kind == LIST && (scan.weight.values.validity || !weights.valid(row) ||
                                 weights.start(row + 1) - weights.start(0) != rows.start(row + 1) - rows.start(0))) {
      scan.findings->scattered_weights = 1;
    }
    if (!rows.valid(row)) continue;
    bool crossed = floating ? scan.floor.get(row, 0, -(double)INFINITY) > scan.cap.get(row, 0, (double)INFINITY)
                            : scan.floor.get(row, 0, I64_MIN) > scan.cap.get(row, 0, I64_MAX);
    if (crossed || !scan.weight.fits(row, rows.length(row)) || !scan.reset.fits(row, rows.length(row))) {
      scan.findings->bad_options = 1;
    }
  }
}

template <class Op, class Work>
DEVICE void for_each_span(const Scan& scan, Work work) {
  __shared__ typename BlockScanner<Op>::Storage storage;
  const Span* spans = scan.spans + (i64)SPANS_PER_WINDOW * blockIdx.x;
  Span first = spans[0];
  bool has_second = spans[1].begin < spans[1].end;
  if (scan.findings->bad_options || first.begin == first.end) return;
#pragma unroll 1
  for (BlockScanner<Op> scanner{scan, storage, first};; scanner.span = spans[1], has_second = false) {
    work(scanner);
    if (!has_second) return;
    __syncthreads();
  }
}

template <class Op>
DEVICE void scan_regrouped(const BlockScanner<Op>& scanner) {
  using Scanner = BlockScanner<Op>;
  using Stretch = typename Scanner::Stretch;
  __shared__ typename LookBack<Stretch>::Storage storage;
  const Scan& scan = scanner.scan;
  typename Scanner::Then then;

  scanner.load();
  auto run = scanner.last_run();
  Stretch whole;
  Stretch before = scanner.exclusive_scan(scanner.collapse(run), whole);
  LookBack<Stretch> look_back{scan.mailboxes, storage};
  before = then(look_back.prefix(scanner.span.place, scanner.span.continued, whole, then), before);

  auto carry = Scanner::value_after(before);
  for (; run.count > 0; run = scanner.previous(run)) {
    bool overflow = false;
    scanner.template walk<true>(run, carry, overflow);
    if (Op::EXACT) {
      if (overflow && scan.refuse_overflow) scan.findings->overflow = 1;
    } else if (overflow || (!(run.restarts & 1) && (before.flags & Scanner::DOUBTFUL))) {
      scan.doubtful_rows[run.row] = scan.findings->doubt = 1;
    }
  }
  scanner.store();
}

// Each thread guesses the value that enters its runs and walks them; it takes its neighbour's result
// as the next guess, until none changes. That ends within a few rounds once a value is stuck, as
// after an underflow, or soon forgotten, as under a decay or a bound. At worst it takes a round for
// each thread. The tiles of a row follow one another.
template <class Op>
DEVICE void scan_in_order(const BlockScanner<Op>& scanner) {
  using Scanner = BlockScanner<Op>;
  using Value = Running<typename Op::T>;
  __shared__ Value ends[BLOCK + 1];
  const Scan& scan = scanner.scan;
  const Span& span = scanner.span;

  auto run = scanner.last_run();
  bool wanted = false;
  for (auto each = run; each.count > 0; each = scanner.previous(each)) wanted |= scan.doubtful_rows[each.row];
  if (!__syncthreads_or(wanted)) return;
  scanner.load();
  typename Scanner::Stretch whole;
  auto before = scanner.exclusive_scan(scanner.collapse(run), whole);
  if (threadIdx.x == 0) {
    bool waits = span.place > 0 && scan.doubtful_rows[span.first_row];
    ends[0] = waits ? scan.mailboxes[blockIdx.x - 1].receive<Value>() : Value{};
  }
  __syncthreads();

  // A product that is stuck at zero or infinity still changes sign.
  Value guess = ends[0];
  if constexpr (cuda::std::is_same_v<Op, Product<double>>) {
    if ((before.flags & Scanner::EXISTS) && signbit(before.step.x)) guess.value = -guess.value;
  }
  bool overflow = false;
  bool changed = run.count > 0 && scan.doubtful_rows[run.row];
  ends[threadIdx.x + 1] = {};
  do {
    if (changed) ends[threadIdx.x + 1] = scanner.template walk<false>(run, guess, overflow);
    __syncthreads();
    Value entering = ends[threadIdx.x];
    changed = wanted && (to_bits(entering.value) != to_bits(guess.value) || entering.exists != guess.exists);
    guess = entering;
  } while (__syncthreads_or(changed));
  if (span.continued && run.count > 0 && run.start + run.count == span.end) {
    scan.mailboxes[blockIdx.x].send(ends[threadIdx.x + 1]);
  }

  overflow = false;
  for (; run.count > 0; run = scanner.previous(run)) {
    if (!scan.doubtful_rows[run.row]) continue;
    scanner.template walk<true>(run, guess, overflow);
    for (int j = 0; j < run.count; j++) ((i64*)scan.out.data)[scan.stored(run.start + j, 1)] = to_bits(scanner.slot(run, j));
  }
  if (overflow && scan.refuse_overflow) scan.findings->overflow = 1;
}

#define SCAN_KERNEL(name, pass, ...)                                                                   \
  KERNEL name(const __grid_constant__ Scan scan) {                                                     \
    for_each_span<__VA_ARGS__>(scan, [](const BlockScanner<__VA_ARGS__>& scanner) { pass(scanner); }); \
  }
#define EXACT_SCAN(name, ...) SCAN_KERNEL(name, scan_regrouped, __VA_ARGS__)
#define INEXACT_SCAN(name, ...) EXACT_SCAN(name, __VA_ARGS__) SCAN_KERNEL(name##_in_order, scan_in_order, __VA_ARGS__)

EXACT_SCAN(sum_long, Sum<i64>)
EXACT_SCAN(product_long, Product<i64>)
EXACT_SCAN(decay_long, Recurrence<i64, false>)
EXACT_SCAN(recurrence_long, Recurrence<i64, true>)
INEXACT_SCAN(clamped_long, ClampedSum<i64>)
INEXACT_SCAN(sum_double, Sum<double>)
INEXACT_SCAN(product_double, Product<double>)
INEXACT_SCAN(decay_double, Recurrence<double, false>)
INEXACT_SCAN(recurrence_double, Recurrence<double, true>)
INEXACT_SCAN(clamped_double, ClampedSum<double>)
EXACT_SCAN(min_long, Pick<i64, MIN>)
EXACT_SCAN(min_float, Pick<float, MIN>)
EXACT_SCAN(min_double, Pick<double, MIN>)
EXACT_SCAN(max_long, Pick<i64, MAX>)
EXACT_SCAN(max_float, Pick<float, MAX>)
EXACT_SCAN(max_double, Pick<double, MAX>)
EXACT_SCAN(fill, Pick<i64, FILL>)
