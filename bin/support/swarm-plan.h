// pso-minimize's command line, and the problem that it states.
#pragma once

#include "bin/support/files.h"
#include "cudamatrix/swarm/swarm-lib.h"

namespace kaldi::tool {

class SwarmPlan {
 public:
  void Register(ParseOptions* options);
  /// Checks the options, and gives those that were not set the defaults that suit the rest.
  void Settle(const ParseOptions& options, const Communicator& ranks);

  /// It still lacks its data, and with --command its answers.
  template <class Real>
  MinimizeProblem<Real> Problem() const;

  std::string formula, data, constraints, command, command_mode = "auto";
  int32 workers = 1;
  FileOptions files{ArrayReadOptions::kAny, Precision::kDouble};
  MinimizeOptions search;
  bool use_double = true, json = false;
  std::string use_gpu = "optional", history, curve, plot;

 private:
  void RegisterProblem(ParseOptions* options);
  void RegisterMethod(ParseOptions* options);
  void RegisterLimitsAndFiles(ParseOptions* options);
  void SettleProblem(const ParseOptions& options);
  void SettleMethod(const ParseOptions& options);

  std::string function_, variables_, integers_, lower_, upper_, shift_, rotation_, start_;
  int32 dim_ = 0, equalities_ = 0;
  double tolerance_ = 0;
  bool has_tolerance_ = false, resume_ = true;
  uint64 problem_seed_ = 0, seed_ = 0;
  std::string method_ = "auto", topology_ = "ring", wall_ = "damp";
  SwarmOptions swarm_;
};

}  // namespace kaldi::tool
