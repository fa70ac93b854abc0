// How rbm-train's model scores on its own rows, and on those held out.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "bin/support/rbm-files.h"
#include "util/json.h"

namespace kaldi::tool {

class RbmReports {
 public:
  static constexpr int32 kMaxRows = 2000;

  /// It scores up to kMaxRows of each. `held_out` may be empty.
  RbmReports(const MatrixBase<float>& training, const MatrixBase<float>& held_out, RbmUnits units,
             const RbmToolOptions& tool);

  /// Scores the model, and returns a line for the log.
  std::string Add(const Rbm& model, int32 epoch);

  /// The last scores. One that does not apply is null.
  std::vector<Json::Member> Latest() const;
  void WriteSvg(std::ostream& os) const;

  void Write(std::ostream& os, bool binary) const { history_.Write(os, binary); }
  void Read(std::istream& is, bool binary);

 private:
  Matrix<float> training_, held_out_;
  Matrix<double> history_;
};

}  // namespace kaldi::tool
