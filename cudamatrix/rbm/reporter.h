// Makes the reports of a run, and keeps them in its checkpoint.
#pragma once

#include <iosfwd>
#include <vector>

#include "cudamatrix/rbm/rbm-report.h"
#include "cudamatrix/rbm/rbm.h"

namespace kaldi::internal::rbm {

class Reporter {
 public:
  static constexpr int32 kMaxRows = 2000;

  /// It scores up to kMaxRows of each. `held_out` may be empty.
  Reporter(const MatrixBase<float>& training, const MatrixBase<float>& held_out, RbmUnits units,
           uint64 seed);

  RbmReport ReportOn(const Rbm& model, int32 epoch) const;

 private:
  Matrix<float> training_, held_out_;
};

void WriteReports(std::ostream& os, bool binary, const std::vector<RbmReport>& reports);
std::vector<RbmReport> ReadReports(std::istream& is, bool binary);

}  // namespace kaldi::internal::rbm
