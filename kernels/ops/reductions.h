// Functors for Reduce. A reducer has a Total type, Start(), Add(total, values...) and
// Merge(total, total). A sink receives each finished total with its index.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::op {

/// Floats are summed in double: a float total stops growing at 2^24 ones.
struct Sum {
  using Total = double;
  CUMATRIX_HOST_DEVICE static double Start() { return 0; }
  CUMATRIX_HOST_DEVICE static double Add(double total, double x) { return total + x; }
  CUMATRIX_HOST_DEVICE static double Merge(double a, double b) { return a + b; }
};

struct Dot : Sum {
  CUMATRIX_HOST_DEVICE static double Add(double total, double x, double y) {
    return portable::Fma(x, y, total);
  }
};

struct SumOfSquares : Sum {
  CUMATRIX_HOST_DEVICE static double Add(double total, double x) { return Dot::Add(total, x, x); }
};

template <class Term>
struct SumOf : Sum {
  Term term;
  template <class... Values>
  CUMATRIX_HOST_DEVICE double Add(double total, Values... values) const {
    return total + term(values...);
  }
};

template <class T>
constexpr T kHighest = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                            : std::numeric_limits<T>::max();
template <class T>
constexpr T kLowest = std::numeric_limits<T>::has_infinity ? -kHighest<T>
                                                           : std::numeric_limits<T>::min();

// Max, Min and ArgMax skip NaN.
template <class T>
struct Max {
  static constexpr bool kPicks = true;
  using Total = T;
  CUMATRIX_HOST_DEVICE static T Start() { return kLowest<T>; }
  CUMATRIX_HOST_DEVICE static T Add(T total, T x) {
#ifdef __CUDA_ARCH__
    return ::max(total, x);  // One instruction here, but a call on the CPU.
#else
    return x > total ? x : total;
#endif
  }
  CUMATRIX_HOST_DEVICE static T Merge(T a, T b) { return Add(a, b); }
};

template <class T>
struct Min {
  static constexpr bool kPicks = true;
  using Total = T;
  CUMATRIX_HOST_DEVICE static T Start() { return kHighest<T>; }
  CUMATRIX_HOST_DEVICE static T Add(T total, T x) { return x < total ? x : total; }
  CUMATRIX_HOST_DEVICE static T Merge(T a, T b) { return Add(a, b); }
};

/// The lowest column that holds the maximum, or -1 if nothing is above minus infinity.
template <class Real>
struct ArgMax {
  static constexpr bool kPicks = true;
  struct Total {
    Real value;
    int32 col;
  };
  CUMATRIX_HOST_DEVICE static Total Start() { return {kLowest<Real>, -1}; }
  /// The patterns add the columns of one total in rising order.
  CUMATRIX_HOST_DEVICE static Total Add(Total total, Real x, Position p) {
    return x > total.value ? Total{x, static_cast<int32>(p.col)} : total;
  }
  CUMATRIX_HOST_DEVICE static Total Merge(Total a, Total b) {
    return b.value > a.value || (b.value == a.value && b.col < a.col) ? b : a;
  }
};

/// The largest absolute value of a term, or NaN if any is.
template <class Term>
struct LargestOf {
  static constexpr bool kPicks = true;
  using Total = double;
  Term term;
  CUMATRIX_HOST_DEVICE static double Start() { return 0; }
  template <class... Values>
  CUMATRIX_HOST_DEVICE double Add(double total, Values... values) const {
    return Merge(total, ::fabs(term(values...)));
  }
  CUMATRIX_HOST_DEVICE static double Merge(double a, double b) { return b > a || b != b ? b : a; }
};

/// Reduces the partial totals of another reducer.
template <class Reducer>
struct MergeTotals : Reducer {
  using Total = typename Reducer::Total;
  CUMATRIX_HOST_DEVICE Total Add(Total a, Total b) const { return this->Merge(a, b); }
};

/// totals[index] = total
template <class Total>
struct StoreTotal {
  Total* totals;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, Total total) const { totals[index] = total; }
};

struct StoreColumn {
  int32* cols;
  template <class Total>
  CUMATRIX_HOST_DEVICE void operator()(int64 index, Total total) const {
    cols[index] = total.col;
  }
};

/// vector[index] = alpha * total + beta * vector[index]
template <class Real>
struct BlendTotal {
  Real alpha;
  Blended<Real> vector;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, double total) const {
    VisitElement(
        {0, index},
        [&](Real& y) { y = static_cast<Real>(portable::Fma(double{alpha}, total, double{y})); },
        vector);
  }
};

}  // namespace kaldi::internal::op
