#pragma once

#include <iosfwd>

#include "cudamatrix/rbm/batch-totals.h"
#include "cudamatrix/rbm/ops/moves.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi::internal::rbm {

/// Gradient ascent, from a batch of data and as many rows from the model. The caller fills the four
/// blocks of rows, and Apply() uses them up. For dReLU units only InferHidden can fill the hidden
/// ones. Over ranks the blocks have only this rank's rows, and every rank makes the whole move.
class Update {
 public:
  Update(const Rbm& model, const RowShare& batch, bool uses_adam = false);

  /// Follows the gradient of the model as it would be with each layer's mean subtracted (Melchior,
  /// Fischer and Wiskott, 2016). The parameters keep their usual meaning.
  void Centre(const CuVectorBase<float>& data_means);
  /// For the model's Gaussian visible units, other than those of constant columns.
  void LearnVariances(const Rbm& model);

  CuSubMatrix<float> DataVisible() const { return Visible().RowRange(0, rows_); }
  CuSubMatrix<float> DataHidden() const { return Hidden().RowRange(0, rows_); }
  CuSubMatrix<float> ModelVisible() const { return Visible().RowRange(rows_, rows_); }
  CuSubMatrix<float> ModelHidden() const { return Hidden().RowRange(rows_, rows_); }
  /// Fills both hidden blocks with their means, in one product. `states` gets a draw for the
  /// model's rows.
  void InferHidden(const Rbm& model, CuRand<float>* rand = nullptr,
                   CuMatrixBase<float>* states = nullptr);

  void Apply(const StepSizes& sizes, Rbm* model);
  void ForgetMomentum();

  void Write(std::ostream& os, bool binary) const;
  /// Version 1 has only what momentum needs.
  void Read(std::istream& is, bool binary, int32 version);

 private:
  /// The rows of memory_.
  enum Row { kBiasVelocities, kBiasSquares, kShapeVelocities, kShapeSquares, kRows };

  int32 NumVisible() const { return visible_centre_.Dim(); }
  int32 NumHidden() const { return hidden_centre_.Dim(); }
  CuSubMatrix<float> Visible() const { return visible_.ColRange(0, NumVisible()); }
  CuSubMatrix<float> Hidden() const { return hidden_.ColRange(0, NumHidden()); }
  CuSubMatrix<float> OfWeights() const { return gradient_.Range(0, NumHidden(), 0, NumVisible()); }
  Memory MemoryAt(Row velocities, int32 first);

  Optimizer NextOptimizer(const StepSizes& sizes);
  void FindGradient();
  /// Of each column, with the rows' weights.
  void FindWeightedTotals(const States& columns, Biases* totals);
  void ChoosePrecisionFactors(const Optimizer& optimizer, const Rbm& model);
  void MoveWeightsAndBiases(const Optimizer& optimizer, Rbm* model);
  void MoveDreluShapes(const Optimizer& optimizer, Rbm* model);

  int32 rows_, batch_size_;
  BatchTotals totals_;
  // A unit that is always on follows each layer, so that one product has the biases' gradients too.
  // The hidden one has its row's weight: 1 / rows for the data, and minus that for the model.
  CuMatrix<float> visible_, hidden_, gradient_;
  CuVector<float> row_weights_, all_row_weights_;
  bool is_centred_ = false, has_hidden_centre_ = false;
  CuVector<float> visible_centre_, hidden_centre_;

  CuMatrix<float> weight_velocity_, weight_squares_;  // Only Adam has the squares.
  CuMatrix<float> memory_;                            // For the visible units, and then the hidden.
  double momentum_power_ = 1, square_power_ = 1;
  CuVector<double> pulls_;

  CuMatrix<float> moments_;  // Of dReLU units.
  CuVector<float> moment_gradients_;
  CuVector<float> is_learned_, factors_;  // These and the rest are for learned variances.
  CuMatrix<float> squares_, variance_gradients_;
};

}  // namespace kaldi::internal::rbm
