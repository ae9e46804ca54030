// The step of each scan, and how a stretch of steps collapses into one. See Step.java.
#pragma once
#include "column.cuh"

// One element, or a stretch of them that acts like one.
template <class T>
struct Step {
  T x;
  T weight;
  T floor;
  T cap;
};

DEVICE i64 to_bits(i64 value) { return value; }
DEVICE i64 to_bits(double value) { return __double_as_longlong(value); }

// Arithmetic that sets `doubtful` where another grouping might not give the plain loop's answer.
// Doubles use the _rn forms so that nothing is fused, as nothing is on the JVM.
DEVICE i64 add(i64 a, i64 b, bool& doubtful) {
  i64 sum = (u64)a + (u64)b;
  doubtful |= ((a ^ sum) & (b ^ sum)) < 0;
  return sum;
}

DEVICE i64 multiply(i64 a, i64 b, bool& doubtful) {
  i64 product = (u64)a * (u64)b;
  doubtful |= __mul64hi(a, b) != product >> 63;
  return product;
}

DEVICE double add(double a, double b, bool& doubtful) {
  double sum = __dadd_rn(a, b);
  doubtful |= !isfinite(sum);
  return sum;
}

constexpr double SMALLEST_NORMAL = 0x1p-1022;

DEVICE double multiply(double a, double b, bool& doubtful) {
  double product = __dmul_rn(a, b);
  doubtful |= !isfinite(product);
  return product;
}

DEVICE bool underflowed(i64, i64, i64) { return false; }
DEVICE bool underflowed(double a, double b, double product) {
  return fabs(product) < SMALLEST_NORMAL && a != 0 && b != 0;
}

template <class T>
struct Bounds;
template <>
struct Bounds<i64> {
  DEVICE static i64 lowest() { return I64_MIN; }
  DEVICE static i64 highest() { return I64_MAX; }
  DEVICE static i64 from(Kind, i64 bits) { return bits; }
  DEVICE static i64 shifted(i64 bound, i64 by) {
    bool overflow = false;
    i64 sum = add(bound, by, overflow);
    return !overflow ? sum : by < 0 ? I64_MIN : I64_MAX;
  }
};
template <>
struct Bounds<double> {
  DEVICE static double lowest() { return -INFINITY; }
  DEVICE static double highest() { return INFINITY; }
  DEVICE static double from(Kind kind, i64 bits) { return number_of(kind, bits); }
  DEVICE static double shifted(double bound, double by) { return __dadd_rn(bound, by); }
};

// Each operator has:
//   first(step): the value when there is none before it;
//   next(y, step): the value after y;
//   then(a, b): one step that does a and then b;
//   RING: whether wrapped integer arithmetic regroups exactly.
template <class Value>
struct Operator {
  using T = Value;
  static constexpr bool WEIGHTED = false;
  static constexpr bool CLAMPED = false;
  static constexpr bool RING = T(1) / T(2) == 0;
  DEVICE T first(const Step<T>& step) const { return step.x; }
};

template <class T>
struct Sum : Operator<T> {
  DEVICE T next(T y, const Step<T>& step, bool& doubtful) const { return add(y, step.x, doubtful); }
  DEVICE Step<T> then(const Step<T>& a, const Step<T>& b, bool& doubtful) const { return {next(a.x, b, doubtful)}; }
};

template <class T>
struct Product : Operator<T> {
  DEVICE T next(T y, const Step<T>& step, bool& doubtful) const {
    T product = multiply(y, step.x, doubtful);
    doubtful |= underflowed(y, step.x, product);
    return product;
  }
  DEVICE Step<T> then(const Step<T>& a, const Step<T>& b, bool& doubtful) const { return {next(a.x, b, doubtful)}; }
};

// Decaying weights underflow on every long row, which is harmless until something scales them up
// again. So an underflowed weight is kept as the smallest double, and only that use is doubtful.
template <class T>
struct Recurrence : Operator<T> {
  static constexpr bool WEIGHTED = true;

  DEVICE static bool is_lost(i64) { return false; }
  DEVICE static bool is_lost(double weight) { return weight != 0 && fabs(weight) < SMALLEST_NORMAL; }

  DEVICE T next(T y, const Step<T>& step, bool& doubtful) const {
    doubtful |= is_lost(step.weight) && fabs((double)y) > 1 && fabs((double)y) * 0x1p-960 > fabs((double)step.x);
    return add(step.x, multiply(step.weight, y, doubtful), doubtful);
  }

  DEVICE Step<T> then(const Step<T>& a, const Step<T>& b, bool& doubtful) const {
    T weight = multiply(a.weight, b.weight, doubtful);
    if (underflowed(a.weight, b.weight, weight)) weight = (T)0x1p-1074;
    doubtful |= (is_lost(a.weight) && fabs((double)b.weight) > 1) || (is_lost(b.weight) && fabs((double)a.weight) > 1);
    return {next(a.x, b, doubtful), weight};
  }
};

template <class T>
struct ClampedSum : Operator<T> {
  static constexpr bool CLAMPED = true;
  static constexpr bool RING = false;

  DEVICE static T clamp(T y, const Step<T>& step) { return y < step.floor ? step.floor : y > step.cap ? step.cap : y; }
  DEVICE T first(const Step<T>& step) const { return clamp(step.x, step); }
  DEVICE T next(T y, const Step<T>& step, bool& doubtful) const { return clamp(add(y, step.x, doubtful), step); }

  DEVICE Step<T> then(const Step<T>& a, const Step<T>& b, bool& doubtful) const {
    doubtful |= a.floor != a.floor || a.cap != a.cap || b.floor != b.floor || b.cap != b.cap;
    return {add(a.x, b.x, doubtful), T{}, clamp(Bounds<T>::shifted(a.floor, b.x), b),
            clamp(Bounds<T>::shifted(a.cap, b.x), b)};
  }
};

// The order of ScanOp.java.
enum ScanOp : int { SUM, PRODUCT, MIN, MAX, FILL };

// min, max and fill, on the raw bits of any fixed-width kind.
struct Pick : Operator<i64> {
  ScanOp op;
  Kind kind;

  DEVICE i64 next(i64 y, const Step<i64>& step, bool&) const {
    i64 old_key = order_key_of(kind, y);
    i64 new_key = order_key_of(kind, step.x);
    return op == FILL || (op == MIN ? new_key < old_key : new_key > old_key) ? step.x : y;
  }
  DEVICE Step<i64> then(const Step<i64>& a, const Step<i64>& b, bool& doubtful) const { return {next(a.x, b, doubtful)}; }
};
