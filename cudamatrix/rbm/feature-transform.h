#pragma once

#include <functional>
#include <iosfwd>
#include <vector>

#include "cudamatrix/cu-matrix.h"

namespace kaldi::internal::rbm {

/// The forward pass of a Kaldi nnet1 file, with the components that come before an RBM in Kaldi's
/// recipes. With none it changes nothing.
class FeatureTransform {
 public:
  void Read(std::istream& is, bool binary);

  // 0 if there is no component.
  int32 NumInputs() const { return inputs_; }
  int32 NumOutputs() const { return outputs_; }

  /// The rows are the frames of one utterance, and have NumInputs() values.
  void Apply(CuMatrix<float>* features) const;

  using Component = std::function<void(CuMatrix<float>*)>;

 private:
  std::vector<Component> components_;
  int32 inputs_ = 0, outputs_ = 0;
};

}  // namespace kaldi::internal::rbm
