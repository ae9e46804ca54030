// Columns in cuDF's layout, and the loops that every kernel uses.
#pragma once

using i64 = long long;
using u64 = unsigned long long;
using u32 = unsigned int;
using u8 = unsigned char;

constexpr int BLOCK = 256;
constexpr int WARP = 32;
constexpr u32 WHOLE_WARP = 0xFFFFFFFFu;
constexpr i64 I64_MAX = 0x7FFFFFFFFFFFFFFFll;
constexpr i64 I64_MIN = -I64_MAX - 1;

#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK) void
#define DEVICE __device__ __forceinline__

DEVICE i64 thread_index() { return (i64)blockIdx.x * blockDim.x + threadIdx.x; }
DEVICE i64 thread_count() { return (i64)gridDim.x * blockDim.x; }

// Gives each of `count` items to one thread.
#define FOR_EACH(i, count) for (i64 i = thread_index(); i < (count); i += thread_count())

// Gives each of `count` items to `team` neighbouring threads; `team` is a power of two up to WARP.
#define FOR_EACH_TEAM(i, count, team) \
  for (i64 i = thread_index() / (team); i < (count); i += thread_count() / (team))

DEVICE int team_lane(int team) { return threadIdx.x & (team - 1); }

DEVICE u32 team_mask(int team) {
  return (WHOLE_WARP >> (WARP - team)) << (threadIdx.x & (WARP - team));
}

// The order of Kind.java.
enum Kind : int { BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, BYTES, LIST, STRUCT };

// Compares as Spark compares the value: all NaNs equal and largest, -0.0 = 0.0.
DEVICE i64 order_key_of(double value) {
  i64 bits = value != value ? 0x7FF8000000000000ll : value == 0 ? 0 : __double_as_longlong(value);
  return bits ^ (i64)((u64)(bits >> 63) >> 1);
}

DEVICE i64 order_key_of(Kind kind, i64 bits) {
  if (kind == DOUBLE) return order_key_of(__longlong_as_double(bits));
  if (kind == FLOAT) return order_key_of((double)__int_as_float((int)bits));
  return bits;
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
    if (kind == LONG || kind == DOUBLE) return ((const i64*)data)[row];
    if (kind == INT || kind == FLOAT) return ((const int*)data)[row];
    return kind == SHORT ? ((const short*)data)[row] : ((const signed char*)data)[row];
  }

  // bits(first + j * stride) for the first `count` j. Testing the kind once lets the loads overlap.
  template <int N>
  DEVICE void load(i64 first, int stride, int count, i64 (&out)[N]) const {
    if (kind == LONG || kind == DOUBLE) {
      load_as<i64>(first, stride, count, out);
    } else if (kind == INT || kind == FLOAT) {
      load_as<int>(first, stride, count, out);
    } else if (kind == SHORT) {
      load_as<short>(first, stride, count, out);
    } else {
      load_as<signed char>(first, stride, count, out);
    }
  }

  template <class T, int N>
  DEVICE void load_as(i64 first, int stride, int count, i64 (&out)[N]) const {
#pragma unroll
    for (int j = 0; j < N; j++) out[j] = j < count ? ((const T*)data)[first + j * stride] : 0;
  }

  DEVICE i64 order_key(i64 row) const { return order_key_of(kind, bits(row)); }

  DEVICE void set_null(i64 row) const { clear_valid(validity, row); }

  DEVICE void set_bits(i64 row, i64 bits) const {
    if (kind == LONG || kind == DOUBLE) {
      ((i64*)data)[row] = bits;
    } else if (kind == INT || kind == FLOAT) {
      ((int*)data)[row] = (int)bits;
    } else if (kind == SHORT) {
      ((short*)data)[row] = (short)bits;
    } else {
      ((signed char*)data)[row] = (signed char)bits;
    }
  }
};

// How many of first, first + stride, first + 2 * stride, ... lie below `end`.
DEVICE int steps_below(i64 first, int stride, i64 end) {
  return first < end ? (int)((u32)(end - first - 1) / (u32)stride) + 1 : 0;
}

// The range that holds `item`, among `rows` ranges with ascending offsets.
DEVICE int row_of(const int* offsets, int rows, i64 item) {
  int low = 0;
  int high = rows;
  while (high - low > 1) {
    int middle = low + (high - low) / 2;
    if (offsets[middle] <= item) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}
