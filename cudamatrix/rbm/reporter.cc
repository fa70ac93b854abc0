#include "cudamatrix/rbm/reporter.h"

#include <algorithm>
#include <array>
#include <limits>

#include "cudamatrix/rbm/rbm-binarize.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

/// A checkpoint has a row for each report: its epoch, and then these.
constexpr std::array kStoredScores = {
    &RbmReport::reconstruction_error,   &RbmReport::held_out_reconstruction_error,
    &RbmReport::pseudo_log_likelihood,  &RbmReport::held_out_pseudo_log_likelihood,
    &RbmReport::free_energy_gap,        &RbmReport::log_likelihood,
    &RbmReport::held_out_log_likelihood};
constexpr int32 kStoredColumns = 1 + kStoredScores.size(), kColumnsOfVersion1 = 6;

/// A few rows are each repeated, since the pseudo-likelihood tries one unit of a row.
Matrix<float> EvenlySpacedRows(const MatrixBase<float>& all, const VectorBase<float>& weights) {
  constexpr int32 kMost = Reporter::kMaxRows;
  if (all.NumRows() == 0) return {};
  const int32 count = all.NumRows() > kMost || weights.Dim() > 0
                          ? kMost
                          : all.NumRows() * std::min(kMost / all.NumRows(), all.NumCols());
  return RowsAt(all, WeightedPicks(WeightsOfRows(weights, all.NumRows())).Evenly(count));
}

}  // namespace

Reporter::Reporter(const FitPlan& plan)
    : ranks_(plan.ranks),
      training_(EvenlySpacedRows(plan.Rows(), plan.RowWeights())),
      held_out_(EvenlySpacedRows(plan.held_out, plan.held_out_weights)) {
  if (plan.model.VisibleUnits() != RbmUnits::kBernoulli) return;
  BinarizeRows(RbmBinarizing::kSample, plan.seed, &training_);
  BinarizeRows(RbmBinarizing::kSample, plan.seed, &held_out_);
}

RbmReport Reporter::ReportOn(const Rbm& model, int32 epoch) const {
  constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();
  const bool is_bernoulli = model.VisibleUnits() == RbmUnits::kBernoulli;
  RbmReport report{epoch, kAbsent, kAbsent, kAbsent, kAbsent, kAbsent};
  report.reconstruction_error = ReconstructionError(model, training_, ranks_);
  if (is_bernoulli) report.pseudo_log_likelihood = PseudoLogLikelihood(model, training_, ranks_);
  if (held_out_.NumRows() == 0) return report;
  report.held_out_reconstruction_error = ReconstructionError(model, held_out_, ranks_);
  if (is_bernoulli)
    report.held_out_pseudo_log_likelihood = PseudoLogLikelihood(model, held_out_, ranks_);
  report.free_energy_gap =
      MeanFreeEnergy(model, held_out_, ranks_) - MeanFreeEnergy(model, training_, ranks_);
  return report;
}

void WriteReports(std::ostream& os, bool binary, const std::vector<RbmReport>& reports) {
  Matrix<double> table(static_cast<int32>(reports.size()), kStoredColumns, kUndefined);
  for (int32 r = 0; r < table.NumRows(); ++r) {
    table(r, 0) = reports[r].epoch;
    for (int32 c = 1; c < kStoredColumns; ++c) table(r, c) = reports[r].*kStoredScores[c - 1];
  }
  table.Write(os, binary);
}

std::vector<RbmReport> ReadReports(std::istream& is, bool binary) {
  Matrix<double> table;
  table.Read(is, binary);
  if (table.NumCols() != kStoredColumns && table.NumCols() != kColumnsOfVersion1)
    CUMATRIX_THROW << "its reports have " << table.NumCols() << " columns";
  std::vector<RbmReport> reports(table.NumRows());
  for (int32 r = 0; r < table.NumRows(); ++r) {
    const double epoch = table(r, 0);
    if (!(epoch >= 0 && epoch <= INT32_MAX)) CUMATRIX_THROW << "it has a report of epoch " << epoch;
    reports[r].epoch = static_cast<int32>(epoch);
    for (int32 c = 1; c < table.NumCols(); ++c) reports[r].*kStoredScores[c - 1] = table(r, c);
  }
  return reports;
}

}  // namespace kaldi::internal::rbm
