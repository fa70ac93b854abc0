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
  /// The same, in the model's units.
  Matrix<float> ReadRowsFor(const Rbm& model, const std::string& name) const;
  /// The same for rows that the model is to take on: it gains their names, and keeps only the
  /// constants that they keep to.
  Matrix<float> AdoptRows(Rbm* model, const std::string& name) const;

  /// The seed for one use of random numbers, so that no two share a stream.
  enum Use { kFirstWeights, kHeldOut, kOrder, kSteps, kBinarizing, kSampling, kAnnealing };
  uint64 SeedFor(Use use) const;
  CuRand<float> RandFor(Use use) const { return CuRand<float>(SeedFor(use), RandEngine::kPhilox); }

  /// With "sample" a value is 1 with that probability, and with "threshold" if it is above a half.
  void Binarize(const std::string& how, MatrixBase<float>* rows) const;

  std::string use_gpu = "optional";
  uint64 seed = 0;
  float divide_by = 0;
  FileOptions files{ArrayReadOptions::kAny, Precision::kFloat};
};

/// A model that the tool writes may replace that file.
Rbm ReadRbm(const std::string& rxfilename);

inline bool IsAllGaussian(const Rbm& model) {
  return model.VisibleUnits() == RbmUnits::kGaussian && model.HiddenUnits() == RbmUnits::kGaussian;
}

/// Why the model is no distribution, which two Gaussian layers can fail to be; or nothing.
std::string WhyImproper(const Rbm& model);

/// Opens the file for a model, so that a bad name fails before any work.
void OpenForModel(const std::string& wxfilename, bool binary, Output* output,
                  FileKind::Contents contents = FileKind::kModel);

}  // namespace kaldi::tool
