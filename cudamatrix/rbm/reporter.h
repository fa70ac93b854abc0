// Makes the reports of a run, and keeps them in its checkpoint.
#pragma once

#include <iosfwd>
#include <vector>

#include "cudamatrix/rbm/fit-plan.h"

namespace kaldi::internal::rbm {

class Reporter {
 public:
  static constexpr int32 kMaxRows = 2000;

  /// It scores up to kMaxRows training rows and as many held-out ones, chosen by their weights.
  explicit Reporter(const FitPlan& plan);

  const Matrix<float>& Training() const { return training_; }
  const Matrix<float>& HeldOut() const { return held_out_; }

  RbmReport ReportOn(const Rbm& model, int32 epoch) const;

 private:
  Communicator ranks_;
  Matrix<float> training_, held_out_;
};

void WriteReports(std::ostream& os, bool binary, const std::vector<RbmReport>& reports);
std::vector<RbmReport> ReadReports(std::istream& is, bool binary);

}  // namespace kaldi::internal::rbm
