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
  bool binary = true, json = false;

 private:
  void Check(const ParseOptions& options) const;

  std::string method_ = "pcd", visible_type_ = "bernoulli", hidden_type_ = "bernoulli";
  std::string binarize_ = "sample", init_, held_out_;
  float learn_rate_ = 0;
  double max_gpu_megabytes_ = -1;
  bool resume_ = true;
};

}  // namespace kaldi::tool
