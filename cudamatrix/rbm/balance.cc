#include "cudamatrix/rbm/balance.h"

#include "cudamatrix/comm/buffers.h"
#include "cudamatrix/rbm/clusters.h"
#include "cudamatrix/rbm/moments.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

/// The logarithm of each mode's total weight.
std::vector<double> LogMasses(const std::vector<double>& log_weights,
                              const std::vector<int32>& groups, int32 count) {
  std::vector<double> largest(count, -portable::kInfinity<double>), totals(count);
  for (size_t run = 0; run < groups.size(); ++run)
    largest[groups[run]] = std::max(largest[groups[run]], log_weights[run]);
  for (size_t run = 0; run < groups.size(); ++run)
    totals[groups[run]] += portable::Exp(log_weights[run] - largest[groups[run]]);
  for (int32 mode = 0; mode < count; ++mode)
    totals[mode] = largest[mode] + portable::Log(totals[mode]);
  return totals;
}

/// A row for each mode: the change in both layers' biases that raises its log mass by 1 against the
/// others', with the least change within the modes.
Matrix<double> ShiftsOfModes(const Matrix<float>& states, const std::vector<int32>& groups,
                             int32 count) {
  constexpr double kLeastVariance = 0.02;
  const Matrix<float> means = GroupMeans(states, groups, count);
  Matrix<double> gaps(states), centred(means);
  gaps.AddMat(-1, Matrix<double>(RowsAt(means, groups)));
  Vector<double> steadiness(states.NumCols()), overall(states.NumCols());
  steadiness.AddDiagMat2(1.0 / states.NumRows(), gaps, kTrans, 0);
  steadiness.Add(kLeastVariance);
  steadiness.InvertElements();
  overall.AddRowSumMat(1.0 / count, centred, 0);
  centred.AddVecToRows(-1, overall);
  Matrix<double> directions(centred), effects(count, count), shifts(count, states.NumCols());
  directions.MulColsVec(steadiness);
  effects.AddMatMat(1, centred, kNoTrans, directions, kTrans, 0);
  effects.AddToDiag(1e-3 * effects.Trace() / count + 1e-6);
  effects.Invert();
  shifts.AddMatMat(1, effects, kNoTrans, directions, kNoTrans, 0);
  return shifts;
}

/// The rows beside a draw of their hidden states, or with no `rand`, their hidden means.
CuMatrix<float> OwnWithHidden(const RowShare& share, const Rbm& model,
                              const MatrixBase<float>& rows, CuRand<float>* rand) {
  CuMatrix<float> both(share.Count(), model.NumVisible() + model.NumHidden(), kUndefined);
  const CuMatrix<float> visible(rows.RowRange(share.First(), share.Count()));
  CuSubMatrix<float> hidden = both.ColRange(model.NumVisible(), model.NumHidden());
  rand != nullptr
      ? model.SampleHidden(visible, FromRow(share.First(), model.HiddenLayer(), rand), &hidden)
      : model.HiddenMeans(visible, &hidden);
  both.ColRange(0, model.NumVisible()).CopyFromMat(visible);
  return both;
}

Matrix<float> WithHidden(const Communicator& ranks, const Rbm& model, const MatrixBase<float>& rows,
                         CuRand<float>* rand) {
  const RowShare share(rows.NumRows(), ranks);
  return Matrix<float>(share.Whole(OwnWithHidden(share, model, rows, rand)));
}

/// Shifts both layers' biases by amounts(), times the rows of `shifts`, for as long as that raises
/// merit(runs, model). A step that does not is halved. It gives the rise.
template <class Amounts, class Merit>
double Climb(const Communicator& ranks, const Matrix<double>& shifts, const Amounts& amounts,
             const Merit& merit, Runs* runs, Rbm* model) {
  constexpr int32 kMostTries = 10;
  constexpr double kNegligible = 1e-3;
  Vector<double> energies = FreeEnergies(*model, runs->visible, ranks);
  const double first = merit(*runs, *model);
  double reached = first, share = 1;
  for (int32 tries = 0; tries < kMostTries; ++tries) {
    Vector<double> shift(shifts.NumCols());
    shift.AddMatVec(share, shifts, kTrans, amounts(), 0);
    Rbm shifted = *model;
    shifted.VisibleBias().AddVec(1, CuVector<float>(shift.Range(0, model->NumVisible())));
    shifted.HiddenBias().AddVec(
        1, CuVector<float>(shift.Range(model->NumVisible(), model->NumHidden())));
    Vector<double> new_energies = FreeEnergies(shifted, runs->visible, ranks);
    Runs reweighed = *runs;
    for (int32 run = 0; run < runs->Count(); ++run)
      reweighed.log_weights[run] += energies(run) - new_energies(run);
    const double gain = merit(reweighed, shifted) - reached;
    if (gain > 0) {
      *model = std::move(shifted);
      *runs = std::move(reweighed);
      energies.Swap(&new_energies);
      reached += gain;
    } else {
      share /= 2;
    }
    if (std::abs(gain) < kNegligible) break;
  }
  return reached - first;
}

}  // namespace

Runs EvenRuns(const std::function<Runs()>& anneal) {
  constexpr int32 kMostSets = 3;
  constexpr double kHeavy = 0.05;
  const auto heaviest = [](const Runs& runs) { return std::ranges::max(runs.Weights()); };
  Runs kept = anneal();
  for (int32 sets = 1; sets < kMostSets && heaviest(kept) > kHeavy; ++sets) {
    Runs fresh = anneal();
    if (heaviest(fresh) < heaviest(kept)) kept = std::move(fresh);
  }
  return kept;
}

void BalanceModes(const Communicator& ranks, const Modes& modes, uint64 seed, Runs* runs,
                  Rbm* model) {
  const CuRepeatable repeatable;
  // Only the modes that some run has reached can be weighed.
  std::vector<int32> groups = modes.Of(runs->visible), reached;
  for (int32& group : groups) {
    const auto place = std::find(reached.begin(), reached.end(), group) - reached.begin();
    if (place == std::ssize(reached)) reached.push_back(group);
    group = static_cast<int32>(place);
  }
  const auto count = static_cast<int32>(reached.size());
  const auto shortfalls = [&](const Runs& some) {
    const std::vector<double> masses = LogMasses(some.log_weights, groups, count);
    Vector<double> gaps(count);
    for (int32 k = 0; k < count; ++k) gaps(k) = portable::Log(modes.shares[reached[k]]) - masses[k];
    gaps.Add(-gaps.Sum() / count);
    return gaps;
  };
  CuRand<float> rand(seed, RandEngine::kPhilox);
  Climb(
      ranks, ShiftsOfModes(WithHidden(ranks, *model, runs->visible, &rand), groups, count),
      [&] { return shortfalls(*runs); },
      [&](const Runs& some, const Rbm& /*shifted*/) { return -shortfalls(some).Norm(2); }, runs,
      model);
}

double BalanceRegions(const Communicator& ranks, const MatrixBase<float>& rows, uint64 seed,
                      Runs* runs, Rbm* model) {
  // Each direction costs 1 / (2 x the effective runs) nats in noise.
  constexpr int32 kMostDirections = 16, kRunsForDirection = 4;
  const CuRepeatable repeatable;
  const double effective = runs->Estimate().effective_runs;
  const auto affordable = static_cast<int32>(effective) / kRunsForDirection;
  if (affordable < 2) return 0;
  const Matrix<float> features = WithHidden(ranks, *model, rows, nullptr);
  Matrix<double> directions(FindCentres(features, std::min(kMostDirections, affordable), seed));
  const Vector<double> centre(ColumnMeans(features));
  directions.AddVecToRows(-1, centre);
  const int32 count = directions.NumRows();
  const auto places_of = [&](const Matrix<float>& some) {
    const RowShare share(some.NumRows(), ranks);
    Matrix<double> centred(OwnWithHidden(share, *model, some, nullptr)),
        places(some.NumRows(), count);
    centred.AddVecToRows(-1, centre);
    places.RowRange(share.First(), share.Count())
        .AddMatMat(1, centred, kNoTrans, directions, kTrans, 0);
    comm::GatherRows(ranks, SpanOf(places));
    return places;
  };
  const Matrix<float> all_rows(rows);
  const auto newton_step = [&] {
    const Matrix<double> of_rows = places_of(all_rows), of_runs = places_of(runs->visible);
    std::vector<double> weights = runs->Weights();
    Vector<double> gradient(count), step(count);
    gradient.AddRowSumMat(1.0 / rows.NumRows(), of_rows, 0);
    gradient.AddMatVec(-1, of_runs, kTrans, SubVector<double>(weights.data(), runs->Count()), 1);
    // The rows' covariance is the curvature at the goal, and has less noise than the runs'.
    Matrix<double> curvature(count, count);
    curvature.AddMatMat(1.0 / rows.NumRows(), of_rows, kTrans, of_rows, kNoTrans, 0);
    curvature.AddToDiag(1e-3 * curvature.Trace() / count + 1e-9);
    curvature.Invert();
    step.AddMatVec(1, curvature, kNoTrans, gradient, 0);
    return step;
  };
  const auto likelihood = [&](const Runs& some, const Rbm& shifted) {
    const LogZEstimate estimate = some.Estimate();
    // The runs say little of a model that is far from theirs, and flatter it.
    if (estimate.effective_runs < effective / 2) return -portable::kInfinity<double>;
    return MeanLogLikelihood(shifted, estimate.log_z, rows, Vector<float>(), ranks) -
           estimate.standard_error;
  };
  return Climb(ranks, directions, newton_step, likelihood, runs, model);
}

}  // namespace kaldi::internal::rbm
