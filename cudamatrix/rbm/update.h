#pragma once

#include <iosfwd>

#include "cudamatrix/rbm/ops/functors.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi::internal::rbm {

/// Gradient ascent with momentum, from a batch of data and as many rows from the model. The caller
/// fills the four blocks of rows, and Apply() uses them up.
class Update {
 public:
  Update(const Rbm& model, int32 batch_size);

  /// Follows the gradient of the model as it would be with each layer's mean subtracted (Melchior,
  /// Fischer and Wiskott, 2016). The parameters keep their usual meaning.
  void Centre(const CuVectorBase<float>& data_means);

  CuSubMatrix<float> DataVisible() const { return Visible().RowRange(0, rows_); }
  CuSubMatrix<float> DataHidden() const { return Hidden().RowRange(0, rows_); }
  CuSubMatrix<float> ModelVisible() const { return Visible().RowRange(rows_, rows_); }
  CuSubMatrix<float> ModelHidden() const { return Hidden().RowRange(rows_, rows_); }
  /// Fills both hidden blocks with their means, in one product.
  void InferHidden(const Rbm& model);

  void Apply(const StepSizes& sizes, Rbm* model);
  void ForgetMomentum();

  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  CuSubMatrix<float> Visible() const { return visible_.ColRange(0, visible_centre_.Dim()); }
  CuSubMatrix<float> Hidden() const { return hidden_.ColRange(0, hidden_centre_.Dim()); }
  void FollowGradient(const StepSizes& sizes, Rbm* model);

  int32 rows_;
  // A unit that is always on follows each layer, so that one product has the biases' gradients too.
  // The hidden one has its row's weight: 1 / rows for the data, and minus that for the model.
  CuMatrix<float> visible_, hidden_, gradient_;
  CuMatrix<float> weight_velocity_;
  CuVector<float> visible_velocity_, hidden_velocity_;
  bool is_centred_ = false, has_hidden_centre_ = false;
  CuVector<float> visible_centre_, hidden_centre_;
};

}  // namespace kaldi::internal::rbm
