#pragma once

#include <array>
#include <vector>

#include "cudamatrix/rbm/packed-chains.h"
#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/row-share.h"

namespace kaldi::internal::rbm {

/// A mixture of independent units, with a row of each layer's biases for each base.
struct Bases {
  Matrix<float> visible, hidden;
  std::vector<double> shares;
};

/// One base, with these visible biases and no hidden ones.
Bases SingleBase(const Rbm& model, const Biases& visible);

/// Weighted samples of a model. The mean of the weights estimates Z.
struct Runs {
  Matrix<float> visible;
  std::vector<double> log_weights;
  std::vector<int32> bases;  ///< Where each began.

  int32 Count() const { return static_cast<int32>(log_weights.size()); }
  /// They add up to 1, or are NaN if the runs have overflowed.
  std::vector<double> Weights() const;
  LogZEstimate Estimate() const;
  /// Rows in proportion to their weights, in a random order.
  Matrix<float> Resampled(int32 count, uint64 seed) const;
  void Append(const Runs& more);
};

/// Moves chains between a mixture of bases and a model, with a sweep at each beta. The betas crowd
/// toward 1, where chains mix worst. The ranks share the chains, and each gets all the results.
class Annealer {
 public:
  Annealer(const Rbm& model, const Bases& bases, uint64 seed, Communicator ranks = {});

  Runs ToModel(int32 count, int32 temperatures, const RbmProgress& progress);
  /// Each row's estimate of log Z, from its way back. They tend to be too high.
  std::vector<double> ToBases(const MatrixBase<float>& samples, int32 temperatures,
                              const RbmProgress& progress);

 private:
  struct Side {
    CuMatrix<float> bases;  ///< Padded to whole words.
    CuMatrix<float> states, inputs, scores;
  };

  Side& SideOf(Layer layer) { return sides_[layer == Layer::kHidden ? 1 : 0]; }
  /// With no rows, the states are 0.
  void Start(const std::vector<int32>& labels, const MatrixBase<float>& visible);
  std::vector<double> Run(bool toward_model, int32 temperatures, const RbmProgress& progress);
  void Draw(Layer layer, int32 step, bool counts_inputs, double change_of_beta,
            CuRand<float>* rand);
  void DrawAtModel(Layer layer);
  void DrawLabels(double beta, double change_of_beta);

  const Rbm& model_;
  const std::vector<double> shares_;
  RowShare own_;
  CuRand<float> rand_, spare_rand_;  // The second is for the labels, and the first hidden states.
  std::array<Side, 2> sides_;
  CuVector<double> constants_;  // The log of each base's share, less that of its Z.
  const CuVector<float> zeros_;

  PackedChains packed_;
  Vector<float> schedule_;
  CuVector<float> betas_, uniforms_;
  CuArray<int32> labels_;
  CuVector<double> log_weights_;
};

}  // namespace kaldi::internal::rbm
