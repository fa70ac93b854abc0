#include "bin/support/rbm-reports.h"

#include <algorithm>
#include <iomanip>
#include <limits>
#include <sstream>

#include "util/images/curves.h"

namespace kaldi::tool {
namespace {

// Checkpoints store the history in this order.
enum Column { kEpoch, kError, kHeldOutError, kPseudo, kHeldOutPseudo, kEnergyGap, kNumColumns };

/// A few rows are each repeated, since the pseudo-likelihood tries one unit of a row.
Matrix<float> EvenlySpacedRows(const MatrixBase<float>& all) {
  constexpr int32 kMost = RbmReports::kMaxRows;
  if (all.NumRows() == 0) return {};
  const int32 count = all.NumRows() > kMost
                          ? kMost
                          : all.NumRows() * std::min(kMost / all.NumRows(), all.NumCols());
  Matrix<float> some(count, all.NumCols(), kUndefined);
  for (int32 r = 0; r < count; ++r)
    some.Row(r).CopyFromVec(all.Row(static_cast<int32>(int64{r} * all.NumRows() / count)));
  return some;
}

}  // namespace

RbmReports::RbmReports(const MatrixBase<float>& training, const MatrixBase<float>& held_out,
                       RbmUnits units, const RbmToolOptions& tool)
    : training_(EvenlySpacedRows(training)), held_out_(EvenlySpacedRows(held_out)) {
  if (units != RbmUnits::kBernoulli) return;
  tool.Binarize("sample", &training_);
  tool.Binarize("sample", &held_out_);
}

std::string RbmReports::Add(const Rbm& model, int32 epoch) {
  history_.Resize(history_.NumRows() + 1, kNumColumns, kCopyData);
  SubVector<double> scores = history_.Row(history_.NumRows() - 1);
  scores.Set(std::numeric_limits<double>::quiet_NaN());
  scores(kEpoch) = epoch;

  std::ostringstream line;
  line << std::setprecision(4);
  const bool has_held_out = held_out_.NumRows() > 0;
  const auto add = [&](const char* name, auto score, Column column, Column held_out_column) {
    line << name << (scores(column) = score(model, training_));
    if (has_held_out)
      line << " (held out " << (scores(held_out_column) = score(model, held_out_)) << ')';
  };
  add("reconstruction error ", ReconstructionError, kError, kHeldOutError);
  if (model.VisibleUnits() == RbmUnits::kBernoulli)
    add(", pseudo-log-likelihood ", PseudoLogLikelihood, kPseudo, kHeldOutPseudo);
  if (has_held_out) {
    scores(kEnergyGap) = MeanFreeEnergy(model, held_out_) - MeanFreeEnergy(model, training_);
    line << ", free-energy gap " << scores(kEnergyGap);
  }
  return line.str();
}

std::vector<Json::Member> RbmReports::Latest() const {
  const SubVector<double> scores = history_.Row(history_.NumRows() - 1);
  return {{"reconstruction_error", scores(kError)},
          {"held_out_reconstruction_error", scores(kHeldOutError)},
          {"pseudo_log_likelihood", scores(kPseudo)},
          {"held_out_pseudo_log_likelihood", scores(kHeldOutPseudo)},
          {"free_energy_gap", scores(kEnergyGap)}};
}

void RbmReports::WriteSvg(std::ostream& os) const {
  const auto series = [&](Column column) {
    std::vector<double> values(history_.NumRows());
    for (int32 r = 0; r < history_.NumRows(); ++r) values[r] = history_(r, column);
    return values;
  };
  std::vector<Chart> charts;
  const auto add = [&](const char* title, std::initializer_list<Curve> curves) {
    Chart chart{title, {}};
    std::copy_if(curves.begin(), curves.end(), std::back_inserter(chart.curves),
                 [](const Curve& curve) { return !std::isnan(curve.y.back()); });
    if (!chart.curves.empty()) charts.push_back(chart);
  };
  add("Squared reconstruction error, per unit",
      {{"training", series(kError)}, {"held out", series(kHeldOutError)}});
  add("Pseudo-log-likelihood, per row",
      {{"training", series(kPseudo)}, {"held out", series(kHeldOutPseudo)}});
  add("Free energy, held out minus training: a rise shows overfitting",
      {{"gap", series(kEnergyGap)}});
  WriteCharts(os, "epoch", series(kEpoch), charts);
}

void RbmReports::Read(std::istream& is, bool binary) {
  history_.Read(is, binary);
  if (history_.NumCols() != kNumColumns)
    CUMATRIX_THROW << "its reports have " << history_.NumCols() << " columns";
}

}  // namespace kaldi::tool
