// What the tools that solve multi-frame assignments share.
#pragma once

#include <string>
#include <vector>

#include "bin/support/files.h"
#include "cudamatrix/assignment/multiframe.h"
#include "util/json.h"

namespace kaldi::tool {

class SolverOptions {
 public:
  void Register(ParseOptions* options);
  /// Throws if an option has a bad value.
  void Check() const;
  void SelectDevice(const Communicator& ranks = {}) const;

  /// Calls solve(the options), and shows the bounds closing meanwhile.
  void Run(const std::function<void(const MultiframeOptions&)>& solve) const;

  /// With --json, an object that also has `more`. Otherwise a few lines.
  std::string Report(const MultiframeBounds& bounds, MultiframeStop stop,
                     std::vector<Json::Member> more) const;

  bool json = false, use_double = false;

 private:
  MultiframeOptions solver_;
  std::string method_ = "block", use_gpu_ = "optional";
};

}  // namespace kaldi::tool
