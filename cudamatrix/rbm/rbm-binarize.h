#pragma once

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// How values from 0 to 1 become the states of Bernoulli units.
enum class RbmBinarizing {
  kSample,     ///< A value is 1 with that probability.
  kThreshold,  ///< A value becomes 1 if it is above 0.5.
  kNone        ///< It stays as it is.
};

namespace internal::rbm {

/// `seed` is that of the whole run.
void BinarizeRows(RbmBinarizing how, uint64 seed, MatrixBase<float>* rows);

}  // namespace internal::rbm
}  // namespace kaldi
