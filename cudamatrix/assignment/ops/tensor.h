// The maths of the operations on stored cubes.
#pragma once

#include "cudamatrix/assignment/ops/loops.h"
#include "cudamatrix/assignment/ops/minima.h"

namespace kaldi::internal::assign {

template <class T>
bool HasAlignedRows(const Cubes<T>& cubes, int n) {
  return cubes.k_step == 0 ||
         (reinterpret_cast<std::uintptr_t>(cubes.data) % (n * sizeof(T)) == 0 &&
          cubes.step % n == 0 && cubes.i_step % n == 0 && cubes.j_step % n == 0);
}

template <int N, class T>
CUMATRIX_HOST_DEVICE Pack<T, N> PackOfRow(const T* row, int32 k, int32 k_step) {
  if constexpr (N > 1) {
    if (k_step == 0) {
      Pack<T, N> pack;
      CUMATRIX_UNROLL
      for (int n = 0; n < N; ++n) pack.at[n] = *row;
      return pack;
    }
  }
  return LoadPack<N>(row + k * k_step);
}

/// Reduces values + addend over k if kOverK, and otherwise over i. A line's `fixed` is j, so that
/// neighbouring lines share the addends that the solver uses.
template <class Stored, class TheReducer, bool kOverK, bool kSharesAddend = false>
struct ReduceCubes {
  using Reducer = TheReducer;
  using Value = typename Reducer::Value;
  using Result = decltype(Reducer{}.Result({}));
  static constexpr bool kAlong = kOverK;
  static constexpr int kWidth = 16 / sizeof(Value);

  Reducer reducer;
  Cubes<Stored> values;
  Cubes<Value> addend;
  Stack<Result> results;

  bool HasPacks(LineShape shape) const {
    return shape.along % kWidth == 0 && HasAlignedRows(values, kWidth) &&
           HasAlignedRows(addend, kWidth);
  }
  bool CanShare() const {
    return kOverK ? addend.i_step == 0 && addend.k_step == 1 : addend.k_step == 0;
  }
  ReduceCubes<Stored, Reducer, kOverK, true> Sharing() const {
    return {reducer, values, addend, results};
  }
  CUMATRIX_HOST_DEVICE Reducer ReducerOf(int32 /*slice*/) const { return reducer; }

  template <int N = kWidth>
  CUMATRIX_HOST_DEVICE Pack<Value, N> Terms(Line line, int32 along) const {
    const int32 i = kOverK ? line.across : along, k = kOverK ? along : line.across;
    const Pack<Stored, N> stored = LoadPack<N>(values.Row(line.slice, i, line.fixed) + k);
    const Value* row = addend.Row(line.slice, kSharesAddend && kOverK ? 0 : i, line.fixed);
    Pack<Value, N> sums = PackOfRow<N>(row, k, kSharesAddend ? int32{kOverK} : addend.k_step);
    CUMATRIX_UNROLL
    for (int n = 0; n < N; ++n) sums.at[n] += stored.at[n];
    return sums;
  }
  CUMATRIX_HOST_DEVICE Value Term(Line line, int32 along) const {
    return Terms<1>(line, along).at[0];
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Result result) const {
    (kOverK ? results(line.slice, line.across, line.fixed)
            : results(line.slice, line.fixed, line.across)) = result;
  }
};

/// An operand of Map, whose rows run over the slices, i and j of cubes.
template <class T, bool kWritten>
struct CubeOperand : OperandOf<T> {
  static constexpr bool kStores = kWritten;
  Cubes<T> cubes;
  uint32 side;

  CubeOperand(const Cubes<T>& viewed, int32 n) : cubes(viewed), side(n) {}
  bool IsFlat(Extent /*extent*/) const { return false; }
  bool IsAligned(int n, bool /*every_row*/) const { return HasAlignedRows(cubes, n); }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    return PackOfRow<N>(RowAt(p), static_cast<int32>(p.col), kWritten ? 1 : cubes.k_step);
  }
  template <int N>
  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<T, N>& pack) const {
    if constexpr (kWritten) StorePack(RowAt(p) + p.col, pack);
  }
  CUMATRIX_HOST_DEVICE T* RowAt(Position p) const {
    const auto row = static_cast<uint32>(p.row);
    return cubes.Row(static_cast<int32>(row / side / side), static_cast<int32>(row / side % side),
                     static_cast<int32>(row % side));
  }
};

/// y += sign * x, except that a forbidden entry stays forbidden.
template <class Real>
struct ShiftCost {
  Real sign;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    y = y == kInfinity<Real> ? y : y + sign * x;
  }
};

/// Turns the minima of the two lines that share a pair into what must be added to each.
template <class Real>
struct BalanceMinima {
  Stack<Real> earlier, later;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 j, int32 k) const {
    constexpr auto kShareOfEarlier = static_cast<Real>(0.56);
    const Real sum = earlier(slice, j, k) + later(slice, j, k);
    const Real shift = kShareOfEarlier * sum - earlier(slice, j, k);
    earlier(slice, j, k) = sum < kInfinity<Real> ? shift : sum;
    later(slice, j, k) = sum < kInfinity<Real> ? -shift : sum;
  }
};

}  // namespace kaldi::internal::assign
