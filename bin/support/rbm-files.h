// What the RBM tools share.
#pragma once

#include <string>
#include <vector>

#include "bin/support/files.h"
#include "cudamatrix/rbm/rbm-lib.h"
#include "util/array-names.h"

namespace kaldi::tool {

struct RbmToolOptions {
  void Register(ParseOptions* options);
  void SelectDevice() const { CuDevice::Instantiate().SelectGpuId(use_gpu); }

  /// The rows of a file, or of all of a table's entries, checked for these units. With a `width` of
  /// 0, any is taken. Named columns follow `names`, which takes the first names if it has none.
  Matrix<float> ReadRows(const std::string& name, int32 width, RbmUnits units, Names* names) const;

  std::string use_gpu = "optional";
  uint64 seed = 0;
  float divide_by = 0;
  FileOptions files{ArrayReadOptions::kAny, Precision::kFloat};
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
