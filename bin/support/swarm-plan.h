// pso-minimize's command line, and the problem that it states.
#pragma once

#include "bin/support/files.h"
#include "bin/support/run-settings.h"
#include "cudamatrix/swarm/swarm-lib.h"

namespace kaldi::tool {

/// The arrays of a problem. All but the bounds may be empty.
template <class Real>
struct SwarmProblem {
  Vector<Real> lower, upper, shift;
  Matrix<Real> rotation, start;
};

struct SwarmPlan {
  void Register(ParseOptions* options);
  /// Checks the options, and gives those that were not set the defaults that suit the rest.
  void Settle(const ParseOptions& options);

  template <class Real>
  SwarmProblem<Real> Problem() const;
  template <class Real>
  std::vector<RunSetting> SettingsOf(const SwarmProblem<Real>& problem) const;

  std::string function, command, command_mode = "auto";
  int32 dim = 0;
  std::string lower, upper, shift, rotation, start;
  FileOptions files{ArrayReadOptions::kAny, Precision::kDouble};
  uint64 problem_seed = 0;
  std::string topology = "ring", wall = "damp";
  SwarmOptions swarm;
  SwarmLimits limits;
  bool use_double = true, json = false, resume = true;
  std::string use_gpu = "optional", history, curve, checkpoint;
  double checkpoint_seconds = 60;
};

}  // namespace kaldi::tool
