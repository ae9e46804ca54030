// Columns in cuDF's layout, and the loops that every kernel uses.
#pragma once

using i64 = long long;
using u64 = unsigned long long;
using u32 = unsigned int;
using u8 = unsigned char;
using i8 = signed char;

constexpr int BLOCK = 256;
constexpr int WARP = 32;
constexpr u32 WHOLE_WARP = 0xFFFFFFFFu;
constexpr i64 I64_MAX = 0x7FFFFFFFFFFFFFFFll;
constexpr i64 I64_MIN = -I64_MAX - 1;

// Four blocks to a multiprocessor: at most 64 registers a thread, for half occupancy or more.
#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK, 4) void
#define DEVICE __device__ __forceinline__

DEVICE i64 thread_index() { return (i64)blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE i64 thread_count() { return (i64)gridDim.x * blockDim.x; }

// Gives each of `count` items to one thread.
#define FOR_EACH(i, count) for (i64 i = thread_index(); i < (count); i += thread_count())

// Gives each of `count` items to `team` neighbouring threads; `team` is a power of two up to WARP.
#define FOR_EACH_TEAM(i, count, team) \
  for (i64 i = thread_index() / (team); i < (count); i += thread_count() / (team))

DEVICE int team_lane(int team) { return threadIdx.x & (team - 1); }

DEVICE u32 low_bits(int count) { return (1u << count) - 1; }  // for fewer than 32

DEVICE u32 team_mask(int team) {
  return (WHOLE_WARP >> (WARP - team)) << (threadIdx.x & (WARP - team));
}

// The order of Kind.java.
enum Kind : int { BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BYTES, LIST, STRUCT };

// Calls `use` with a value of the integer type that is as wide as the kind.
template <class Use>
DEVICE void with_width_of(Kind kind, Use use) {
  if (kind == LONG || kind == DOUBLE) {
    use(i64{});
  } else if (kind == INT || kind == FLOAT) {
    use(int{});
  } else if (kind == SHORT) {
    use(short{});
  } else {
    use(i8{});
  }
}

DEVICE double number_of(Kind kind, i64 bits) {
  if (kind == DOUBLE) return __longlong_as_double(bits);
  if (kind == FLOAT) return __int_as_float((int)bits);
  return (double)bits;
}

// Masks start out all valid. Rows are cleared atomically because threads share words.
DEVICE void clear_valid(u32* validity, i64 row) { atomicAnd(&validity[row >> 5], ~(1u << (row & 31))); }

// DeviceColumn.java. A list's elements are passed as a column of their own.
struct Column {
  void* data;
  u32* validity;
  const int* offsets;
  int size;
  Kind kind;

  DEVICE bool present() const { return size >= 0; }
  DEVICE bool valid(i64 row) const { return !validity || (validity[row >> 5] >> (row & 31) & 1); }
  DEVICE int start(i64 row) const { return offsets[row]; }
  DEVICE int length(i64 row) const { return valid(row) ? offsets[row + 1] - offsets[row] : 0; }
  DEVICE const u8* bytes(i64 row) const { return (const u8*)data + offsets[row]; }

  // A sign-extended integer, or the raw bits of a float or double.
  DEVICE i64 bits(i64 row) const {
    i64 value;
    with_width_of(kind, [&](auto width) { value = ((const decltype(width)*)data)[row]; });
    return value;
  }

  DEVICE void set_bits(i64 row, i64 bits) const {
    with_width_of(kind, [&](auto width) { ((decltype(width)*)data)[row] = bits; });
  }

  DEVICE void set_null(i64 row) const { clear_valid(validity, row); }

  // A bit for each of fewer than 32 rows from `first` on, set where the row is not NULL.
  DEVICE u32 valid_rows(u32 first, int count) const {
    if (!validity) return low_bits(count);
    const u32* word = validity + first / 32;
    return __funnelshift_r(word[0], first % 32 + count > 32 ? word[1] : 0, first) & low_bits(count);
  }

  // Sets row `first + i` to NULL for each bit i of `rows`.
  DEVICE void set_nulls(u32 first, u32 rows) const {
    u64 shifted = (u64)rows << first % 32;
    if ((u32)shifted) atomicAnd(&validity[first / 32], ~(u32)shifted);
    if (shifted >> 32) atomicAnd(&validity[first / 32 + 1], ~(u32)(shifted >> 32));
  }
};

// Declares `define(suffix, type)` for each fixed-width kind, under the kind's name.
#define FOR_EACH_KIND(define) \
  define(byte, i8) define(short, short) define(int, int) define(long, i64) define(float, float) define(double, double)

// The last i in [low, high] with start(i) <= item: the range that holds it, even among empty ones.
template <class Start>
DEVICE int last_at_or_before(u32 item, int low, int high, Start start) {
  while (low < high) {
    int middle = high - (high - low) / 2;
    if ((u32)start(middle) <= item) {
      low = middle;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

// The range that holds `item`, among `rows` ranges with ascending offsets.
DEVICE int row_of(const int* offsets, int rows, u32 item) {
  return last_at_or_before(item, 0, rows - 1, [&](int row) { return offsets[row]; });
}
