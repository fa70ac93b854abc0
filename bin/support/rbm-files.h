// What the RBM tools share.
#pragma once

#include <string>
#include <vector>

#include "bin/support/rbm-rows.h"

namespace kaldi::tool {

struct RbmToolOptions {
  void Register(ParseOptions* options);
  void RegisterWithoutSeed(ParseOptions* options);
  void SelectDevice(const Communicator& ranks = {}) const { SelectGpuByLocalRank(ranks, use_gpu); }

  std::string use_gpu = "optional";
  uint64 seed = 0;
  RowReading reading;
};

/// A model that the tool writes may replace that file.
Rbm ReadRbm(const std::string& rxfilename);

/// The value of --binarize, which must be among `choices`.
RbmBinarizing BinarizingNamed(const std::string& name,
                              const std::vector<std::string_view>& choices);

/// WhyImproper, with advice.
std::string WhyNotSampled(const Rbm& model);

/// Opens the file for a model, so that a bad name fails before any work.
void OpenForModel(const std::string& wxfilename, bool binary, Output* output,
                  FileKind::Contents contents = FileKind::kModel);

}  // namespace kaldi::tool
