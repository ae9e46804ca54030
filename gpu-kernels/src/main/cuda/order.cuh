// Spark's order of values, in which all NaNs are equal and largest and -0.0 = 0.0.
#pragma once
#include <cuda/std/type_traits>

#include "column.cuh"

// An unsigned integer that sorts as a value of type T does.
template <class T>
using KeyOf = cuda::std::conditional_t<sizeof(T) == 8, u64, u32>;

DEVICE u32 key_of(int value) { return value ^ 0x80000000u; }
DEVICE u64 key_of(i64 value) { return value ^ I64_MIN; }

// Adding zero turns -0.0 into 0.0.
DEVICE u32 key_of(float value) {
  int bits = __float_as_int(__fadd_rn(value, 0));
  return value != value ? ~0u : bits ^ (bits >> 31 | 0x80000000u);
}

DEVICE u64 key_of(double value) {
  i64 bits = __double_as_longlong(__dadd_rn(value, 0));
  return value != value ? ~0ull : bits ^ (bits >> 63 | I64_MIN);
}

// A key and its position. Higher keys are better; ties go to the lower position.
template <class Key>
struct Entry;

template <>
struct Entry<u32> {
  u64 packed;  // so that one comparison decides

  DEVICE static Entry of(u32 key, u32 position) { return {(u64)key << 32 | ~position}; }
  DEVICE u32 key() const { return packed >> 32; }
  DEVICE u32 position() const { return ~(u32)packed; }
  DEVICE bool exists() const { return (u32)packed; }
  DEVICE bool beats(const Entry& other) const { return packed > other.packed; }
};

template <>
struct alignas(16) Entry<u64> {
  u64 stored_key;
  u32 inverted_position;

  DEVICE static Entry of(u64 key, u32 position) { return {key, ~position}; }
  DEVICE u64 key() const { return stored_key; }
  DEVICE u32 position() const { return ~inverted_position; }
  DEVICE bool exists() const { return inverted_position; }
  DEVICE bool beats(const Entry& other) const {
    return stored_key > other.stored_key ||
           (stored_key == other.stored_key && inverted_position > other.inverted_position);
  }
};

// Entry{} is no entry, and loses to any.
template <class Key>
DEVICE Entry<Key> better(const Entry<Key>& a, const Entry<Key>& b) {
  return b.beats(a) ? b : a;
}
