#pragma once

#include "cudamatrix/rbm/mode-finder.h"

namespace kaldi::internal::rbm {

/// Throws unless annealing can take that many.
void CheckTemperatures(int32 count);

/// A finder that has had a short trial, and then the runs that the options ask for.
class Ais {
 public:
  Ais(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options);

  /// Replaces the runs with as many longer ones.
  void Anneal(int32 temperatures, const RbmProgress& progress);
  std::vector<double> Return(int32 count, const RbmProgress& progress) {
    return finder_.Return(runs_, count, temperatures_, progress);
  }
  const Runs& ItsRuns() const { return runs_; }

 private:
  ModeFinder finder_;
  int32 num_runs_, temperatures_ = 0;
  Runs runs_;
};

/// From the estimates of runs that went back to the bases.
LogZEstimate ReverseEstimate(const std::vector<double>& returns);

}  // namespace kaldi::internal::rbm
