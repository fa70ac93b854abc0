// rbm-train's command line, as the options and the data of FitRbm.
#pragma once

#include <string>

#include "bin/support/rbm-files.h"

namespace kaldi::tool {

class RbmPlan {
 public:
  void Register(ParseOptions* options);
  /// Checks the options, and names the checkpoint.
  void Settle(const ParseOptions& options, const std::string& model_name);
  /// Reads the rows, and any model to start from.
  RbmFitData ReadInputs(const std::string& data_name);

  RbmToolOptions tool;
  RbmFitOptions fit;
  std::string curve;
  bool binary = true, json = false, require_gain = true;

 private:
  void Check(const ParseOptions& options) const;

  RowWeighting weighting_;
  std::string method_ = "auto", optimizer_ = "auto", visible_type_ = "auto", hidden_type_ = "auto";
  std::string binarize_ = "sample", init_, held_out_;
  float learn_rate_ = 0, momentum_ = 0, l1_penalty_ = 0;
  int32 gibbs_steps_ = 1;
  double max_gpu_megabytes_ = -1;
  bool learn_variance_ = true, keep_best_ = true, resume_ = true;
};

}  // namespace kaldi::tool
