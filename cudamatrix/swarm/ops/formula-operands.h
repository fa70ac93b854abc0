// What the kernels of a formula are given, so that other numbers and data need no new ones.
#pragma once

#include "base/host-device.h"
#include "base/kaldi-types.h"

namespace kaldi::internal::swarm {

/// To a launch, it is what Terms is for a functor.
template <class Real>
struct FormulaOperands {
  static constexpr int kMostPasses = 32, kMostColumns = 64, kNearNumbers = 64;

  CUMATRIX_HOST_DEVICE int32 Count() const { return most_terms; }
  CUMATRIX_HOST_DEVICE int Lanes() const { return lanes; }
  /// A kernel reads its own arguments at no cost, but they have little room.
  CUMATRIX_HOST_DEVICE Real Number(int which) const {
    return which < kNearNumbers ? near_numbers[which] : numbers[which];
  }

  int32 dim, most_terms, lanes;
  int32 lengths[kMostPasses];
  Real near_numbers[kNearNumbers];
  const Real* numbers;
  /// Each is made of whole, aligned quads.
  const Real* columns[kMostColumns];
};

}  // namespace kaldi::internal::swarm
