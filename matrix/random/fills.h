// The random fills on spans, for the members of matrices and vectors and for CuRand.
#pragma once

#include "kernels/ops/draws.h"
#include "matrix/checks.h"
#include "matrix/patterns.h"
#include "matrix/random/generator.h"

namespace kaldi::internal {

template <class Traits, class Real, class Functor, class... Operands>
void Draw(Generator& generator, const Span<Real>& target, Functor functor, Operands... operands) {
  generator.Next(target.device, target.Size(), [&](const RandomSource& source) {
    OnDevice(Traits{}, {target, "a random fill"},
             [&](auto backend) { backend.Draw(source, target.Shape(), functor, operands...); });
  });
}

template <class Traits, class Real>
void FillUniform(Generator& generator, const Span<Real>& target) {
  Draw<Traits>(generator, target, op::DrawUniform<Real>{}, Out<Real>(target));
}

template <class Traits, class Real>
void FillNormal(Generator& generator, const Span<Real>& target) {
  Draw<Traits>(generator, target, op::DrawNormal<Real>{}, Out<Real>(target));
}

template <class Traits, class Real>
void FillBernoulli(Generator& generator, const Span<Real>& states, const Span<Real>& probs) {
  CheckElementwise("BinarizeProbs", states, probs);
  Draw<Traits>(generator, states, op::Binarize<Real>{}, Out<Real>(states), In<Real>(probs));
}

}  // namespace kaldi::internal
