// An objective functor as a sum of terms, and the one order in which every device adds them.
//
// With L lanes, term k is added to slot k mod 4 L, in order. Each lane then adds its four slots as
// (a + b) + (c + d), and the upper half of the lanes is added to the lower until one is left.
#pragma once

#include "cudamatrix/swarm/ops/draws.h"

namespace kaldi::internal::swarm {

constexpr int kWarpLanes = 32, kMaxLanes = 256;

inline int LanesFor(int64 count) {
  if (count > 2048) return kMaxLanes;
  const int lanes = 1 << CeilingOfLog2(static_cast<int32>(DivideRoundingUp(count, kQuad)));
  return lanes < kWarpLanes ? lanes : kWarpLanes;
}

template <class Total>
CUMATRIX_HOST_DEVICE Total SumOfQuad(const Total* slots) {
  return (slots[0] + slots[1]) + (slots[2] + slots[3]);
}

template <class Real>
struct Shift;

// These are named because CUDA 12.0 misjudges a requires-expression in a device function.
template <class Functor, class Real>
concept HasShift = std::is_same_v<decltype(Functor::shift), Shift<Real>>;
template <class Functor, class Total>
concept Finishes = requires(const Functor f, const Total total) {
  f.Finish(total, 0);
};

/// Gives the three forms of a functor (see swarm-functor.h) one interface.
template <class Real, class Functor>
class Terms {
 public:
  static constexpr bool kByCoordinate = requires(const Functor f) { f.Coordinate(Real{}, 0); };
  static constexpr bool kByTerm = requires(const Functor f, const Real* x) { f.Term(x, 0); };
  static constexpr bool kIsWhole = !kByCoordinate && !kByTerm;
  static_assert(
      !kIsWhole || requires(const Functor f, const Real* x) { f(x, 0); },
      "an objective needs a const operator()(x, dim), Term(x, k) or Coordinate(x_i, i)");

  Terms(const Functor& functor, int32 dim)
      : functor_(functor),
        dim_(dim),
        count_(CountOf(functor, dim)),
        lanes_(LanesFor(dim > count_ ? dim : count_)) {}

  CUMATRIX_HOST_DEVICE int32 Count() const { return count_; }
  CUMATRIX_HOST_DEVICE int Lanes() const { return lanes_; }

  CUMATRIX_HOST_DEVICE auto OfCoordinate(Real x, int32 i) const {
    return functor_.Coordinate(x, i);
  }

  CUMATRIX_HOST_DEVICE auto Of(const Real* x, [[maybe_unused]] int32 k) const {
    if constexpr (kByCoordinate) {
      return functor_.Coordinate(x[k], k);
    } else if constexpr (kByTerm) {
      return functor_.Term(x, k);
    } else {
      return functor_(x, dim_);
    }
  }

  /// Calls use(terms). A built-in function then asks once whether it has a shift, not in each term.
  template <class Use>
  CUMATRIX_HOST_DEVICE void Simplified(const Use& use) const {
    if constexpr (HasShift<Functor, Real>) {
      Terms unshifted = *this;
      unshifted.functor_.shift.values = nullptr;
      if (functor_.shift.values == nullptr) return use(unshifted);
    }
    use(*this);
  }

  template <class Total>
  CUMATRIX_HOST_DEVICE Real Finish(const Total& total) const {
    if constexpr (Finishes<Functor, Total>) {
      return static_cast<Real>(functor_.Finish(total, dim_));
    } else {
      return static_cast<Real>(total);
    }
  }

 private:
  static int32 CountOf([[maybe_unused]] const Functor& functor, [[maybe_unused]] int32 dim) {
    if constexpr (kByCoordinate) {
      return dim;
    } else if constexpr (kByTerm) {
      const auto count = static_cast<int32>(functor.NumTerms(dim));
      return count > 0 ? count : 0;
    } else {
      return 1;
    }
  }

  Functor functor_;
  int32 dim_, count_;
  int lanes_;
};

/// What an objective's terms are. Total{} is the sum of none.
template <class Real, class Functor>
using TotalOf = decltype(std::declval<Terms<Real, Functor>>().Of(nullptr, 0));

}  // namespace kaldi::internal::swarm
