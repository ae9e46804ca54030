// The step of each scan, and how a stretch of steps collapses into one. See Step.java.
#pragma once
#include <cuda/std/type_traits>

#include "column.cuh"

// Arithmetic that sets `doubtful` where another grouping might not give the plain loop's answer.
// An infinity or NaN that came in as such is no reason: it spreads alike under any grouping.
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

DEVICE bool overflowed(double a, double b, double result) { return isinf(result) & isfinite(a) & isfinite(b); }

DEVICE double add(double a, double b, bool& doubtful) {
  double sum = __dadd_rn(a, b);
  doubtful |= overflowed(a, b, sum);
  return sum;
}

DEVICE double multiply(double a, double b, bool& doubtful) {
  double product = __dmul_rn(a, b);
  doubtful |= overflowed(a, b, product);
  return product;
}

constexpr double SMALLEST_NORMAL = 0x1p-1022;

DEVICE bool underflowed(double a, double b, double product) {
  return (fabs(product) < SMALLEST_NORMAL) & (a != 0) & (b != 0);
}

// A value of a column as an operator holds it, and back.
template <class T>
DEVICE T value_of(Kind kind, i64 bits) {
  if constexpr (cuda::std::is_same_v<T, double>) return number_of(kind, bits);
  if constexpr (cuda::std::is_same_v<T, float>) return __int_as_float((int)bits);
  return bits;
}

DEVICE i64 to_bits(i64 value) { return value; }
DEVICE i64 to_bits(float value) { return __float_as_int(value); }
DEVICE i64 to_bits(double value) { return __double_as_longlong(value); }

// Each operator has:
//   Step: one element, or a stretch of them that acts like one;
//   plain(x): the step of an element with no options;
//   first(step): the value when there is none before it;
//   next(y, step): the value after y;
//   then(a, b): one step that does a and then b.
template <class Value>
struct Operator {
  using T = Value;
  struct Step {
    T x;
  };

  static constexpr bool ROUNDS = cuda::std::is_floating_point_v<T>;
  // Whether every grouping gives the loop's bits, as wrapped integer arithmetic does.
  static constexpr bool EXACT = !ROUNDS;
  static constexpr bool WEIGHTED = false;
  static constexpr bool WEIGHTS_VARY = false;
  static constexpr bool CLAMPED = false;
  // Whether results are as wide as the input, and not as T.
  static constexpr bool ANY_WIDTH = false;

  DEVICE static Step plain(T x) { return {x}; }

  template <class AnyStep>
  DEVICE static T first(const AnyStep& step) { return step.x; }
};

// An operator whose stretches combine as its values do.
template <class Value, class Op>
struct Simple : Operator<Value> {
  template <class Step>
  DEVICE static Step then(const Step& a, const Step& b, bool& doubtful) { return {Op::next(a.x, b, doubtful)}; }
};

template <class T>
struct Sum : Simple<T, Sum<T>> {
  DEVICE static T next(T y, typename Sum::Step step, bool& doubtful) { return add(y, step.x, doubtful); }
};

template <class T>
struct Product : Simple<T, Product<T>> {
  DEVICE static T next(T y, typename Product::Step step, bool& doubtful) {
    T product = multiply(y, step.x, doubtful);
    if constexpr (Product::ROUNDS) doubtful |= underflowed(y, step.x, product);
    return product;
  }
};

// Decaying weights underflow on every long row, which is harmless until something scales them up
// again. So an underflowed weight is kept as the smallest double, and only that use is doubtful.
template <class T, bool PER_ELEMENT>
struct Recurrence : Operator<T> {
  struct Step {
    T x;
    T weight;
  };

  static constexpr bool WEIGHTED = true;
  static constexpr bool WEIGHTS_VARY = PER_ELEMENT;

  DEVICE static Step plain(T x) { return {x, T(1)}; }
  DEVICE static T next(T y, const Step& step, bool& doubtful) { return add(step.x, multiply(step.weight, y, doubtful), doubtful); }

  DEVICE static Step then(const Step& a, const Step& b, bool& doubtful) {
    T weight = multiply(a.weight, b.weight, doubtful);
    if constexpr (Recurrence::ROUNDS) {
      // An infinite weight does not distribute over a sum.
      doubtful |= isinf(b.weight);
      if (fabs(weight) < SMALLEST_NORMAL || fabs(a.weight) < SMALLEST_NORMAL || fabs(b.weight) < SMALLEST_NORMAL) {
        if (underflowed(a.weight, b.weight, weight)) weight = copysign(0x1p-1074, weight);
        doubtful |= (is_lost(a.weight) && fabs(b.weight) > 1) || (is_lost(b.weight) && fabs(a.weight) > 1);
        doubtful |= is_lost(b.weight) && isfinite(a.x) && fabs(a.x) > 1 && fabs(a.x) * 0x1p-960 > fabs(b.x);
      }
    }
    return {next(a.x, b, doubtful), weight};
  }

  DEVICE static bool is_lost(double weight) { return weight != 0 && fabs(weight) < SMALLEST_NORMAL; }
};

template <class T>
struct ClampedSum : Operator<T> {
  struct Step {
    T x;
    T floor;
    T cap;
  };

  static constexpr bool CLAMPED = true;
  static constexpr bool EXACT = false;

  DEVICE static Step plain(T x) {
    if constexpr (ClampedSum::ROUNDS) return {x, -INFINITY, INFINITY};
    return {x, (T)I64_MIN, (T)I64_MAX};
  }

  DEVICE static T clamp(T y, const Step& step) { return y < step.floor ? step.floor : y > step.cap ? step.cap : y; }
  DEVICE static T first(const Step& step) { return clamp(step.x, step); }
  DEVICE static T next(T y, const Step& step, bool& doubtful) { return clamp(add(y, step.x, doubtful), step); }

  DEVICE static double shifted(double bound, double by) { return __dadd_rn(bound, by); }
  DEVICE static i64 shifted(i64 bound, i64 by) {
    bool overflow = false;
    i64 sum = add(bound, by, overflow);
    return !overflow ? sum : by < 0 ? I64_MIN : I64_MAX;
  }

  DEVICE static Step then(const Step& a, const Step& b, bool& doubtful) {
    // A bound brings an infinite value back, which the total of the stretch cannot show.
    if constexpr (ClampedSum::ROUNDS) doubtful |= isinf(a.x) | isinf(b.x);
    return {add(a.x, b.x, doubtful), clamp(shifted(a.floor, b.x), b), clamp(shifted(a.cap, b.x), b)};
  }
};

template <class T>
DEVICE bool sorts_after(T a, T b) { return a > b || (a != a && b == b); }

// The order of ScanOp.java.
enum ScanOp : int { SUM, PRODUCT, MIN, MAX, FILL };

// Of equal values, min and max keep the earlier. Integers of every width are held as i64, and so
// are the bits of whatever is filled.
template <class T, ScanOp OP>
struct Pick : Simple<T, Pick<T, OP>> {
  static constexpr bool ROUNDS = false;
  static constexpr bool EXACT = true;
  static constexpr bool ANY_WIDTH = cuda::std::is_same_v<T, i64>;

  DEVICE static T next(T y, typename Pick::Step step, bool&) {
    return OP == FILL || (OP == MIN ? sorts_after(y, step.x) : sorts_after(step.x, y)) ? step.x : y;
  }
};
