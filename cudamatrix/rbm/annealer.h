#pragma once

#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/tempered.h"

namespace kaldi::internal::rbm {

/// Moves chains between a model and a base of independent units with the given means.
class Annealer {
 public:
  Annealer(const Rbm& model, const Biases& means, uint64 seed);
  Annealer(const Annealer&) = delete;
  Annealer& operator=(const Annealer&) = delete;

  void SampleBase(States* visible);
  /// Of a binary model's base.
  double BaseLogZ() const;

  /// Takes the rows through the betas, and gives the log weight that each gathers. The betas
  /// crowd toward 1, where chains mix worst.
  Vector<double> Run(bool toward_model, int32 temperatures, const RbmProgress& progress,
                     States* visible);

 private:
  const CuVector<float> base_, zeros_;
  const Tempered tempered_;
  CuRand<float> rand_;
};

}  // namespace kaldi::internal::rbm
