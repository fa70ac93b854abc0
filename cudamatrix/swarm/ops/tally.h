// The totals of a formula, as the terms of terms.h.
#pragma once

#include "cudamatrix/expr/ops/totals.h"

namespace kaldi::internal::swarm {

using fusion::Reducer;

template <class Real, Reducer... kReducers>
struct Tally {
  Real at[sizeof...(kReducers)];

  /// A sum starts from +0, as those of other objectives do.
  CUMATRIX_HOST_DEVICE static Tally OfNone() {
    return {{static_cast<Real>(fusion::Merger<kReducers>::kIdentity + 0.0)...}};
  }
  CUMATRIX_HOST_DEVICE Tally operator+(const Tally& other) const {
    Tally both;
    int i = 0;
    ((both.at[i] = fusion::Merger<kReducers>::Merge(at[i], other.at[i]), ++i), ...);
    return both;
  }
};

}  // namespace kaldi::internal::swarm
