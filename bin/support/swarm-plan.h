// pso-minimize's command line, and the problem that it states.
#pragma once

#include "bin/support/files.h"
#include "cudamatrix/swarm/swarm-lib.h"

namespace kaldi::tool {

struct SwarmPlan {
  void Register(ParseOptions* options);
  /// Checks the options, and gives those that were not set the defaults that suit the rest.
  void Settle(const ParseOptions& options);

  /// With --command, it still lacks its objective.
  template <class Real>
  SwarmProblem<Real> Problem() const;

  std::string function, command, command_mode = "auto";
  int32 dim = 0;
  std::string lower, upper, shift, rotation, start;
  FileOptions files{ArrayReadOptions::kAny, Precision::kDouble};
  uint64 problem_seed = 0;
  std::string topology = "ring", wall = "damp";
  SwarmSearchOptions search;
  uint64 seed = 0;
  bool use_double = true, json = false, resume = true;
  std::string use_gpu = "optional", history, curve;
};

}  // namespace kaldi::tool
