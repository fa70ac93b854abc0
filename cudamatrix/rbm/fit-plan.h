// What FitRbm works out before its first update.
#pragma once

#include <vector>

#include "cudamatrix/rbm/rbm-fit.h"
#include "util/checkpoint-file.h"

namespace kaldi::internal::rbm {

/// The first model, the rows, and a value for each option that depends on them.
struct FitPlan {
  FitPlan(RbmFitData data, const RbmFitOptions& options);

  SubMatrix<float> Rows() const { return all_rows.RowRange(0, num_rows); }
  /// What tells this run's checkpoint from another's.
  std::vector<RunSetting> Settings(const RbmFitOptions& options) const;

  uint64 seed;
  Rbm model;
  Matrix<float> all_rows, held_out;  ///< In the model's units.
  int32 num_rows = 0;                ///< The first rows are the ones to train on.
  CuVector<float> means;
  RbmTrainOptions train;
  int32 num_epochs = 0;
  float learn_rate = 0;
};

}  // namespace kaldi::internal::rbm
