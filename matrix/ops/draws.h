// Functors for Draw. The first argument is a random value of the functor's Variate, the second is
// the destination.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "matrix/random/variates.h"

namespace kaldi::internal::op {

template <class Real>
struct DrawUniform {
  using Variate = UniformVariate<Real>;
  CUMATRIX_HOST_DEVICE void operator()(Real uniform, Real& y) const { y = uniform; }
};

template <class Real>
struct DrawNormal {
  using Variate = NormalVariate<Real>;
  CUMATRIX_HOST_DEVICE void operator()(Real normal, Real& y) const { y = normal; }
};

template <class Real>
struct AddNoise {
  using Variate = NormalVariate<Real>;
  Real stddev;
  CUMATRIX_HOST_DEVICE void operator()(Real normal, Real& y) const {
    // Arithmetic would rewrite a NaN's bits differently on each device.
    y = y == y ? portable::Fma(stddev, normal, y) : y;
  }
};

template <class Real>
struct Binarize {
  using Variate = WordVariate;
  CUMATRIX_HOST_DEVICE void operator()(uint32 word, Real& state, Real probability) const {
    state = IsBernoulliHit(word, probability) ? 1 : 0;
  }
};

template <class Real>
struct SigmoidBinarize {
  using Variate = WordVariate;
  CUMATRIX_HOST_DEVICE void operator()(uint32 word, Real& state, Real& probability, Real x,
                                       Real bias) const {
    probability = portable::Sigmoid(x + bias);
    Binarize<Real>{}(word, state, probability);
  }
};

}  // namespace kaldi::internal::op
