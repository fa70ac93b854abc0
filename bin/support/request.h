// What rand-matrix is asked to draw: a distribution, its parameters and a size.
#pragma once

#include <deque>
#include <map>

#include "bin/support/parameters.h"
#include "util/array-names.h"

namespace kaldi::tool {

class Request {
 public:
  void Register(ParseOptions* options);
  /// Throws if an option of a distribution was given. `other` is the option that rules them out.
  void RefuseDistribution(const ParseOptions& options, const char* other) const;

  /// Reads the parameters' files, and finds the size.
  void Resolve(const ParseOptions& options, const FileOptions& files);

  const Distribution& Chosen() const { return *chosen_; }
  const std::vector<GivenParameter>& Parameters() const { return given_; }
  /// The array whose shape the output takes, or null.
  const StoredArray* Model() const { return model_; }

  int32 rows = 0, cols = 0;

 private:
  void Choose(const ParseOptions& options);
  GivenParameter Read(const std::string& name, DistributionParameter::Form form,
                      const FileOptions& files);
  void FitToWeights(const ParseOptions& options);
  void FitToCovariance(const ParseOptions& options);
  void FitToElements(const ParseOptions& options);

  std::string dist_ = "uniform";
  std::map<std::string, std::string> texts_;
  const Distribution* chosen_ = nullptr;
  std::deque<StoredArray> arrays_;
  Names column_names_, row_names_;
  std::vector<GivenParameter> given_;
  const StoredArray* model_ = nullptr;
};

}  // namespace kaldi::tool
