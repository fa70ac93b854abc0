// Operands that work out where their elements are. No index makes one leave its matrix.
#pragma once

#include "base/integer-math.h"
#include "kernels/ops/index-guard.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal {

/// A matrix that knows its size.
template <class T>
struct Bounded : In<T> {
  int32 rows, cols;

  explicit Bounded(const Span<T>& span) : In<T>(span), rows(span.rows), cols(span.cols) {}

  /// Null if there is no such element.
  CUMATRIX_HOST_DEVICE T* Find(int64 row, int64 col) const {
    return row >= 0 && row < rows && col >= 0 && col < cols ? &this->At(row, col) : nullptr;
  }
};

CUMATRIX_HOST_DEVICE int64 Clamped(int64 x, int64 low, int64 high) {
  return x < low ? low : (x > high ? high : x);
}

/// Reads row indexes[r] of a matrix for row r, or `missing` if there is no such row.
template <class T>
struct GatheredRows : OperandOf<T> {
  static constexpr bool kIndirect = true;
  Bounded<T> matrix;
  GuardedList<int32> indexes;
  T missing;

  GatheredRows(const Span<T>& span, const GuardedList<int32>& row_indexes, T for_missing = 0)
      : matrix(span), indexes(row_indexes), missing(for_missing) {}
  bool IsFlat(Extent /*extent*/) const { return false; }
  bool IsAligned(int n, bool /*every_row*/) const { return matrix.IsAligned(n, true); }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    const auto row = static_cast<uint32>(indexes[p.row]);
    Pack<T, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) pack.at[i] = missing;
    if (row < static_cast<uint32>(matrix.rows)) pack = matrix.template Load<N>({row, p.col});
    return pack;
  }
  CUMATRIX_HOST_DEVICE void CheckIndexes(int64 thread, int64 threads) const {
    indexes.Check(thread, threads);
  }
};

/// Reads element (r, c / size) for position (r, c).
template <class T>
struct PerGroup : OperandOf<T> {
  static constexpr bool kIndirect = true;
  In<T> matrix;
  uint32 shift, multiplier;  ///< Together they divide any column exactly.

  PerGroup(const Span<T>& span, int32 size)
      : matrix(span),
        shift(31 + CeilingOfLog2(size)),
        multiplier(LowWord((uint64{1} << shift) / (size > 0 ? size : 1) + 1)) {}
  bool IsFlat(Extent /*extent*/) const { return false; }
  bool IsAligned(int /*n*/, bool /*every_row*/) const { return true; }

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<T, N> Load(Position p) const {
    const T* row = matrix.Address({p.row, 0});
    Pack<T, N> pack;
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i)
      pack.at[i] = row[LowWord(uint64{LowWord(p.col + i)} * multiplier >> shift)];
    return pack;
  }
};

/// The traits of operands that take one element at a time from `Rule`, a function of the position.
template <class Rule>
struct RuledOperand
    : OperandOf<std::remove_cv_t<std::remove_pointer_t<std::invoke_result_t<Rule, Position>>>> {
  static constexpr int kElementBytes = 16;
  Rule rule;

  explicit RuledOperand(const Rule& element_rule) : rule(element_rule) {}
  static bool IsFlat(Extent /*extent*/) { return false; }
  static bool IsAligned(int /*n*/, bool /*every_row*/) { return true; }
  CUMATRIX_HOST_DEVICE void CheckIndexes([[maybe_unused]] int64 thread,
                                         [[maybe_unused]] int64 threads) const {
    if constexpr (requires { &Rule::indexes; }) rule.indexes.Check(thread, threads);
  }
};

/// Reads what a rule gives: a value, or an address, where null stands for 0.
template <class Rule>
struct Fetched : RuledOperand<Rule> {
  using Value = typename RuledOperand<Rule>::Value;
  explicit Fetched(const Rule& element_rule) : RuledOperand<Rule>(element_rule) {}

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<Value, N> Load(Position p) const {
    const auto found = this->rule(p);
    if constexpr (std::is_pointer_v<decltype(found)>) {
      return {{found != nullptr ? *found : 0}};
    } else {
      return {{found}};
    }
  }
};

/// Writes to the address that a rule gives, unless that is null.
template <class Rule>
struct StoredAt : RuledOperand<Rule> {
  using Value = typename RuledOperand<Rule>::Value;
  static constexpr bool kLoads = false;
  static constexpr bool kRowsMayCollide = true;
  explicit StoredAt(const Rule& element_rule) : RuledOperand<Rule>(element_rule) {}

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<Value, N> Load(Position /*position*/) const {
    return {};
  }
  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<Value, 1>& pack) const {
    if (Value* target = this->rule(p)) *target = pack.at[0];
  }
};

/// Reads it first. Unlike a GPU's atomic addition, that keeps denormal floats.
template <class Rule>
struct UpdatedAt : StoredAt<Rule> {
  using Value = typename RuledOperand<Rule>::Value;
  static constexpr bool kLoads = true;
  explicit UpdatedAt(const Rule& element_rule) : StoredAt<Rule>(element_rule) {}

  template <int N>
  CUMATRIX_HOST_DEVICE Pack<Value, N> Load(Position p) const {
    const Value* const found = this->rule(p);
    return {{found != nullptr ? *found : 0}};
  }
};

/// Adds to that address instead. Several rows may give the same one. This makes a Map a Scatter.
template <class Rule>
struct AddedAt : StoredAt<Rule> {
  using Value = typename RuledOperand<Rule>::Value;
  explicit AddedAt(const Rule& element_rule) : StoredAt<Rule>(element_rule) {}

  CUMATRIX_HOST_DEVICE void Store(Position p, const Pack<Value, 1>& pack) const {
    Value* target = this->rule(p);
    if (target == nullptr) return;
#ifdef __CUDA_ARCH__
    // In a kernel that has a fence, atomicAdd would wait for the old value.
    if constexpr (std::is_same_v<Value, float>) {
      asm volatile("red.global.add.f32 [%0], %1;" ::"l"(__cvta_generic_to_global(target)),
                   "f"(pack.at[0]));
    } else {
      asm volatile("red.global.add.f64 [%0], %1;" ::"l"(__cvta_generic_to_global(target)),
                   "d"(pack.at[0]));
    }
#else
    *target += pack.at[0];
#endif
  }
};

}  // namespace kaldi::internal
