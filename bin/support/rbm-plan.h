// rbm-train's options, and the model and rows that they call for.
#pragma once

#include <string>
#include <vector>

#include "bin/support/rbm-checkpoint.h"

namespace kaldi::tool {

struct RbmProblem {
  Rbm model;
  Matrix<float> all_rows, held_out;  ///< In the model's units.
  int32 num_rows = 0;                ///< The first rows are the ones to train on.
  CuVector<float> means;

  SubMatrix<float> Rows() const { return all_rows.RowRange(0, num_rows); }
};

struct RbmPlan {
  void Register(ParseOptions* options);
  /// Checks the options, and names the checkpoint.
  void Settle(const ParseOptions& options, const std::string& model_name);
  /// Reads the data, and fills in the options that depend on it.
  RbmProblem Prepare(const ParseOptions& options, const std::string& data_name);

  float LearnRateAt(int64 step, int64 steps) const;
  std::vector<RunSetting> SettingsOf(const RbmProblem& problem) const;

  RbmToolOptions tool;
  RbmTrainOptions train;
  std::string method = "pcd", visible_type = "bernoulli", hidden_type = "bernoulli";
  std::string binarize = "sample", init, held_out, checkpoint, curve;
  int32 hidden = 500, epochs = 0;
  float learn_rate = 0, final_learn_rate = 0, held_out_share = 0.05F, max_weight = 100;
  double checkpoint_seconds = 60, max_gpu_megabytes = -1;
  bool standardize = true, resume = true, binary = true, json = false;
};

}  // namespace kaldi::tool
