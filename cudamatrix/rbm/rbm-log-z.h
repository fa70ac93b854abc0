// The logarithm of an RBM's partition function, so that log p(v) = -F(v) - log Z.
#pragma once

#include <functional>

#include "cudamatrix/rbm/rbm.h"

namespace kaldi {

/// Long work calls it with the share that is done, from 0 to 1.
using RbmProgress = std::function<void(double)>;

constexpr int32 kMaxEnumeratedUnits = 30;

/// The size of the smallest Bernoulli layer, or 0 if there is none.
int32 NumUnitsToEnumerate(const Rbm& model);

/// Sums over the states of that layer, which has kMaxEnumeratedUnits at most.
double ExactLogZ(const Rbm& model, const RbmProgress& progress = {});

struct AisOptions {
  int32 num_runs = 100;
  int32 num_temperatures = 14500;
  uint64 seed = 0;
  RbmProgress progress = {};
};

struct LogZEstimate {
  double log_z;
  /// From the spread of the runs. It cannot show a mode that all of them missed.
  double standard_error;
  /// How many runs of equal weight would be as good. Only a few calls for more temperatures.
  double effective_runs;
};

// These take binary models. They anneal between the model and independent units with the means of
// `data`.

/// Annealed importance sampling (Neal, 2001). With too few temperatures log Z comes out too low.
LogZEstimate AisLogZ(const Rbm& model, const MatrixBase<float>& data, const AisOptions& options);

/// Reverse AIS (Burda, Grosse and Salakhutdinov, 2015), from evenly spaced rows of binary `data`.
/// With too few temperatures it tends to err the other way.
LogZEstimate ReverseAisLogZ(const Rbm& model, const MatrixBase<float>& data,
                            const AisOptions& options);

/// Draws `visible` by cooling independent units of these means to the model, a sweep at each step.
/// It is a start for chains where there is no data.
void AnnealToModel(const Rbm& model, const CuVectorBase<float>& means, int32 num_temperatures,
                   uint64 seed, CuMatrixBase<float>* visible, const RbmProgress& progress = {});

}  // namespace kaldi
