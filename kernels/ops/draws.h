// Functors for Draw. The first argument is a random value of the functor's Variate, the second is
// the destination.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "kernels/random/rules.h"
#include "kernels/random/variates.h"

namespace kaldi::internal::op {

struct DrawWord {
  using Variate = WordVariate;
  CUMATRIX_HOST_DEVICE void operator()(uint32 word, uint32& y) const { y = word; }
};

template <class Real>
struct DrawUniform {
  using Variate = UniformVariate<Real>;
  CUMATRIX_HOST_DEVICE void operator()(Real uniform, Real& y) const { y = uniform; }
};

/// Maps (0, 1) onto (low, low + width). Rounding may reach an end, so the result is held between
/// the first and last numbers inside.
template <class Real>
struct DrawStretchedUniform {
  using Variate = UniformVariate<Real>;
  Real low, width, first, last;
  CUMATRIX_HOST_DEVICE void operator()(Real uniform, Real& y) const {
    const Real stretched = portable::Fma(uniform, width, low);
    const Real raised = stretched < first ? first : stretched;
    y = raised > last ? last : raised;
  }
};

template <class Real>
struct DrawNormal {
  using Variate = NormalVariate<Real>;
  CUMATRIX_HOST_DEVICE void operator()(Real normal, Real& y) const { y = normal; }
};

template <class Real>
struct DrawScaledNormal {
  using Variate = NormalVariate<Real>;
  Real mean, stddev;
  CUMATRIX_HOST_DEVICE void operator()(Real normal, Real& y) const {
    y = portable::Fma(stddev, normal, mean);
  }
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

template <class Functor, class Real, class... Reals>
CUMATRIX_HOST_DEVICE Real NanUnlessValid(Real value, Reals... parameters) {
  return Arguments<Functor, Real>{{parameters...}}.AreValid() ? value : portable::kNan<Real>;
}

template <class Real>
struct DrawExponential {
  using Variate = LogUniformVariate<Real>;
  static constexpr Rule kRules[1] = {{"mean", Domain::kNotNegative}};
  CUMATRIX_HOST_DEVICE void operator()(Real log_of_uniform, Real& y, Real mean) const {
    y = NanUnlessValid<DrawExponential>(-log_of_uniform * mean, mean);
  }
};

template <class Real>
struct DrawLogNormal {
  using Variate = NormalVariate<Real>;
  static constexpr Rule kRules[2] = {{"mu", Domain::kFinite}, {"sigma", Domain::kNotNegative}};
  CUMATRIX_HOST_DEVICE void operator()(Real normal, Real& y, Real mu, Real sigma) const {
    y = NanUnlessValid<DrawLogNormal>(portable::Exp(portable::Fma(sigma, normal, mu)), mu, sigma);
  }
};

template <class Real>
struct DrawDropoutMask {
  using Variate = WordVariate;
  static constexpr Rule kRules[1] = {{"p", Domain::kProbability}};
  CUMATRIX_HOST_DEVICE void operator()(uint32 word, Real& y, Real p) const {
    const Real kept = 1 / (1 - p);
    y = NanUnlessValid<DrawDropoutMask>(IsBernoulliHit(word, p) ? 0 : kept, p);
  }
};

}  // namespace kaldi::internal::op
