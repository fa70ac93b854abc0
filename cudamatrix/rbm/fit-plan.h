// What FitRbm works out before its first update.
#pragma once

#include <vector>

#include "cudamatrix/rbm/modes.h"
#include "cudamatrix/rbm/rbm-fit.h"
#include "util/checkpoint-file.h"

namespace kaldi::internal::rbm {

/// The first model, the rows, and a value for each option that depends on them.
struct FitPlan {
  FitPlan(RbmFitData data, RbmFitOptions options);

  SubMatrix<float> Rows() const { return all_rows.RowRange(0, num_rows); }
  SubVector<float> RowWeights() const {
    return weights.Range(0, std::min(weights.Dim(), num_rows));
  }
  int64 NumUpdates() const { return int64{num_epochs} * (num_rows / train.batch_size); }

  Communicator ranks;
  uint64 seed;
  Rbm model;
  Matrix<float> all_rows, held_out;  ///< In the model's units.
  Vector<float> weights, held_out_weights;
  int32 num_rows = 0;  ///< The first rows are the ones to train on.
  CuVector<float> means;
  Modes modes;
  RbmTrainOptions train;
  int32 num_epochs = 0;
  float learn_rate = 0;
  std::optional<bool> keeps_best;  ///< With neither, the last is kept unless it is clearly worse.
  /// What tells this run's checkpoint from another's.
  std::vector<RunSetting> settings;

 private:
  void HoldOut(double share);
  void ChooseSchedule(const RbmFitOptions& options);
  void ListSettings(const RbmFitOptions& options);
};

}  // namespace kaldi::internal::rbm
