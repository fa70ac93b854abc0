#pragma once

#include <string>

#include "cudamatrix/rbm/annealer.h"
#include "cudamatrix/rbm/rbm-chains.h"

namespace kaldi::internal::rbm {

/// The part of `whole` from one share to another.
RbmProgress PartOf(const RbmProgress& whole, double from, double to);

/// Finds a model's modes, and weighs them by annealing from a base in each.
class ModeFinder {
 public:
  /// Chains look for the modes, in `sweeps` sweeps. They start at some rows of `starts`, at the
  /// model's landmarks and at noise of several kinds. It throws if they run off to infinity.
  ModeFinder(const Rbm& model, const MatrixBase<float>& starts, int32 sweeps, uint64 seed,
             const RbmProgress& progress = {}, const Communicator& ranks = {});

  /// Later runs start more often from the bases that these found heavy. A run that outweighs most
  /// of the others may have found a mode with no base, so it gets one.
  Runs Anneal(int32 count, int32 temperatures, const RbmProgress& progress = {});
  /// Takes `count` samples from the latest runs back to the bases, and gives their estimates of log
  /// Z.
  std::vector<double> Return(const Runs& runs, int32 count, int32 temperatures,
                             const RbmProgress& progress = {});

  /// The visible means of each base.
  const Matrix<float>& Landmarks() const { return landmarks_; }

 private:
  struct Means {
    Matrix<float> visible, hidden;
    Vector<double> energies;  ///< The free energies of the states.
  };

  /// Where chains that start at these rows end.
  Means AfterSweeps(const MatrixBase<float>& starts, int32 sweeps, const RbmProgress& progress);

  uint64 NextSeed() { return StreamKey(seed_, seeds_taken_++); }
  CuMatrix<float> NoiseStarts(int32 sweeps, const RbmProgress& progress);
  void AddBases(const Means& means, const std::vector<int32>& groups, int32 count);
  void LearnFrom(const Runs& runs);

  const Rbm& model_;
  Communicator ranks_;
  uint64 seed_, seeds_taken_ = 0;
  Matrix<float> landmarks_;
  Bases bases_, latest_bases_;
};

/// A round trip takes a sample back to the bases and on to the model again (Neal, 1996). This is
/// the share of them that the Metropolis rule accepts.
double ShareOfRoundTrips(const Runs& runs, const std::vector<double>& returns);

/// Why such runs are no ground for a result, or nothing.
std::string WhyUnsure(const Runs& runs, double round_trips);

}  // namespace kaldi::internal::rbm
