// Data with separate modes. A Gibbs chain cannot cross from one to another, so it says nothing
// about their weights, and a gradient that trusts it drives them apart without end. Training
// therefore keeps each chain and each row of a batch in a mode of its own, which fits the shape of
// each mode, and sets their weights by annealing.
#pragma once

#include <vector>

#include "cudamatrix/rbm/annealer.h"

namespace kaldi::internal::rbm {

/// A row belongs to the mode of its nearest centre.
struct Modes {
  Matrix<float> centres;
  std::vector<int32> mode_of_centre;
  std::vector<double> shares = {1};  ///< Of the data.

  int32 Count() const { return static_cast<int32>(shares.size()); }
  std::vector<int32> Of(const MatrixBase<float>& rows) const;
  /// The mode of each row of a batch. Each has one at least.
  std::vector<int32> OfBatch(int32 batch_size) const;
};

/// Groups of rows with a clear gap between them. There is one if there would be over `most`.
Modes FindModes(const MatrixBase<float>& rows, const VectorBase<float>& weights,
                const RbmLayer& layer, int32 most, uint64 seed);

/// Keeps chains in their modes. A sweep is reversible, so refusing one that leaves is exact. But a
/// chain that is always refused has a mode that the model has lost. It goes free until it is back,
/// so that the gradient raises that mode again.
class ModeFence {
 public:
  ModeFence(const Modes& modes, const RowShare& batch);

  /// Room for the chains' next states.
  States* Proposed() { return &proposed_; }
  /// Copies those that are still in their modes.
  void Accept(States* visible);

  void Write(std::ostream& os, bool binary, const States& visible) const;
  void Read(std::istream& is, bool binary, States* visible);

 private:
  const RowShare share_;
  const CuMatrix<float> centres_;
  const CuVector<float> half_squares_;
  const CuArray<int32> mode_of_centre_, mode_of_row_;
  CuMatrix<float> proposed_, products_;
  CuVector<float> refusals_, answers_;
};

}  // namespace kaldi::internal::rbm
