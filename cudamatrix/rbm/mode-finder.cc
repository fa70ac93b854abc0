#include "cudamatrix/rbm/mode-finder.h"

#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/clusters.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kFirstBases = 48, kMostGivenStarts = 384, kStartsOfKind = 64;
constexpr float kStrongActivation = 4;

/// Draws a layer at these activations, which for real units are in standard deviations.
CuMatrix<float> DrawnAt(const RbmLayer& layer, const Matrix<float>& activations,
                        CuRand<float>* rand) {
  CuMatrix<float> states(activations);
  CuVector<float> scales(layer.Precisions());
  scales.ApplyPow(0.5F);
  states.MulColsVec(scales);
  InputsToSamples(layer, CuVector<float>(layer.Dim()), rand, &states);
  return states;
}

/// The rows go from nearly all off to nearly all on.
Matrix<float> RisingNoise(int32 units, CuRand<float>* rand) {
  Matrix<float> activations(kStartsOfKind, units, kUndefined);
  rand->RandGaussian(&activations);
  for (int32 row = 0; row < kStartsOfKind; ++row)
    activations.Row(row).Add(kStrongActivation *
                             (2.0F * static_cast<float>(row) / (kStartsOfKind - 1) - 1));
  return activations;
}

/// The patterns that the strongest hidden units favour, and their opposites.
Matrix<float> StrongestFilters(const Rbm& model) {
  const Matrix<float> weights(model.Weights());
  const Vector<float> sizes = HalfSquares(weights);
  std::vector<int32> order(model.NumHidden());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int32 a, int32 b) { return sizes(a) > sizes(b); });
  Matrix<float> activations(kStartsOfKind, model.NumVisible());
  for (int32 row = 0; row < kStartsOfKind; ++row) {
    const int32 unit = order[row / 2 % model.NumHidden()];
    const float typical = std::sqrt(2 * sizes(unit) / static_cast<float>(model.NumVisible()));
    if (typical > 1e-20F) {
      activations.Row(row).AddVec((row % 2 == 0 ? kStrongActivation : -kStrongActivation) / typical,
                                  weights.Row(unit));
    }
  }
  return activations;
}

/// Each base keeps a part of an even share, so that a mode that was unlucky is tried again.
void SetShares(const std::vector<double>& masses, Bases* bases) {
  constexpr double kEvenPart = 0.2;
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  bases->shares = masses;
  for (double& share : bases->shares)
    share = (1 - kEvenPart) * share / total + kEvenPart / static_cast<double>(masses.size());
}

}  // namespace

RbmProgress PartOf(const RbmProgress& whole, double from, double to) {
  if (!whole) return {};
  return [=](double done) { whole(from + done * (to - from)); };
}

CuMatrix<float> ModeFinder::NoiseStarts(int32 sweeps, const RbmProgress& progress) {
  CuRand<float> rand(NextSeed(), RandEngine::kPhilox);
  CuMatrix<float> starts(4 * kStartsOfKind, model_.NumVisible(), kUndefined);
  const auto part = [&](int32 n) { return starts.RowRange(n * kStartsOfKind, kStartsOfKind); };
  const RbmLayer& visible = model_.VisibleLayer();
  part(0).CopyFromMat(DrawnAt(visible, RisingNoise(visible.Dim(), &rand), &rand));
  part(1).CopyFromMat(DrawnAt(visible, StrongestFilters(model_), &rand));
  CuSubMatrix<float> from_hidden = part(2);
  model_.SampleVisible(DrawnAt(model_.HiddenLayer(), RisingNoise(model_.NumHidden(), &rand), &rand),
                       &rand, &from_hidden);
  Annealer from_noise(model_, SingleBase(model_, CuVector<float>(visible.Dim())), NextSeed(),
                      ranks_);
  part(3).CopyFromMat(from_noise.ToModel(kStartsOfKind, sweeps + 1, progress).visible);
  return starts;
}

ModeFinder::ModeFinder(const Rbm& model, const MatrixBase<float>& starts, int32 sweeps, uint64 seed,
                       const RbmProgress& progress, const Communicator& ranks)
    : model_(model), ranks_(ranks), seed_(seed) {
  const Matrix<float> noise(NoiseStarts(sweeps, PartOf(progress, 0, 0.1)));
  const Matrix<float> known = Stacked(SomeRows(starts, kMostGivenStarts), model.Landmarks());
  const Means means = AfterSweeps(Stacked(known, noise), sweeps, PartOf(progress, 0.1, 1));
  const Vector<double>& costs = means.energies;
  if (!(costs.LargestAbsElem() < 1e18))
    throw RbmImproperError("the chains diverged: the model's weights are too large for its units");
  const Matrix<float> centres = FindCentres(means.visible, kFirstBases, NextSeed(),
                                            {costs.Data(), costs.Data() + costs.Dim()});
  const std::vector<int32> groups = NearestCentres(means.visible, centres);
  AddBases(means, groups, centres.NumRows());
  std::vector<double> sizes(centres.NumRows());
  for (const int32 group : groups) ++sizes[group];
  SetShares(sizes, &bases_);
}

ModeFinder::Means ModeFinder::AfterSweeps(const MatrixBase<float>& starts, int32 sweeps,
                                          const RbmProgress& progress) {
  const bool has_sites = model_.VisibleUnits() == RbmUnits::kCategorical;
  const RowShare share(starts.NumRows(), ranks_, has_sites ? kBandRows : 1);
  RbmChains chains(model_, CuMatrix<float>(starts), NextSeed());
  chains.KeepOnly(share);
  for (int32 done = 0, count = 0; done < sweeps; done += count) {
    chains.Sweep(model_, count = std::min(10, sweeps - done));
    if (progress) progress(1.0 * (done + count) / sweeps);
  }
  CuMatrix<float> of_visible(share.Count(), model_.NumVisible()),
      of_hidden(share.Count(), model_.NumHidden());
  CuVector<double> energies(share.Count());
  chains.VisibleMeans(model_, &of_visible);
  model_.HiddenMeans(chains.Visible(), &of_hidden);
  model_.FreeEnergy(chains.Visible(), &energies);
  const std::vector<double> all = share.Whole(Vector<double>(energies));
  return {Matrix<float>(share.Whole(of_visible)), Matrix<float>(share.Whole(of_hidden)),
          Vector<double>(SubVector<double>(all.data(), share.All()))};
}

void ModeFinder::AddBases(const Means& means, const std::vector<int32>& groups, int32 count) {
  const Matrix<float> visible = GroupMeans(means.visible, groups, count);
  landmarks_ = Stacked(landmarks_, visible);
  bases_.visible = Stacked(bases_.visible, BiasesFor(model_.VisibleLayer(), visible));
  bases_.hidden = Stacked(bases_.hidden,
                          BiasesFor(model_.HiddenLayer(), GroupMeans(means.hidden, groups, count)));
}

void ModeFinder::LearnFrom(const Runs& runs) {
  constexpr int32 kMostBases = 128, kChainsOfNewBase = 16, kSweepsOfNewBase = 20;
  const std::vector<double> weights = runs.Weights();
  const double heavy = std::max(0.1, 20.0 / runs.Count());
  std::vector<double> masses(bases_.shares.size()), new_masses;
  std::vector<int32> starts, groups;
  for (int32 run = 0; run < runs.Count(); ++run) {
    masses[runs.bases[run]] += weights[run];
    if (weights[run] < heavy || masses.size() + new_masses.size() >= kMostBases) continue;
    starts.insert(starts.end(), kChainsOfNewBase, run);
    groups.insert(groups.end(), kChainsOfNewBase, static_cast<int32>(new_masses.size()));
    new_masses.push_back(weights[run] / 2);
  }
  // A few runs give a poor idea of a base's mass, so the shares move only part of the way.
  for (size_t k = 0; k < masses.size(); ++k) masses[k] = std::sqrt(masses[k] * bases_.shares[k]);
  if (!starts.empty()) {
    AddBases(AfterSweeps(RowsAt(runs.visible, starts), kSweepsOfNewBase, {}), groups,
             groups.back() + 1);
    masses.insert(masses.end(), new_masses.begin(), new_masses.end());
  }
  SetShares(masses, &bases_);
}

Runs ModeFinder::Anneal(int32 count, int32 temperatures, const RbmProgress& progress) {
  latest_bases_ = bases_;
  Runs runs = Annealer(model_, bases_, NextSeed(), ranks_).ToModel(count, temperatures, progress);
  if (!std::isfinite(runs.Estimate().log_z))
    throw RbmImproperError("the model's weights are too large: its energies overflow");
  LearnFrom(runs);
  return runs;
}

std::vector<double> ModeFinder::Return(const Runs& runs, int32 count, int32 temperatures,
                                       const RbmProgress& progress) {
  const Matrix<float> samples = runs.Resampled(count, NextSeed());
  return Annealer(model_, latest_bases_, NextSeed(), ranks_)
      .ToBases(samples, temperatures, progress);
}

double ShareOfRoundTrips(const Runs& runs, const std::vector<double>& returns) {
  constexpr size_t kMostPairs = 1 << 20;
  const size_t step = 1 + runs.log_weights.size() * returns.size() / kMostPairs;
  double accepted = 0, trips = 0;
  for (size_t back = 0; back < returns.size(); ++back) {
    for (size_t run = back % step; run < runs.log_weights.size(); run += step, ++trips)
      accepted += portable::Exp(std::min(0.0, runs.log_weights[run] - returns[back]));
  }
  return accepted / trips;
}

std::string WhyUnsure(const Runs& runs, double round_trips) {
  const double effective = runs.Estimate().effective_runs;
  const double needed = std::max(runs.Count() / 50.0, std::min(10.0, runs.Count() / 4.0));
  if (!(effective >= needed)) {
    return "only " + NumberText(std::lround(std::floor(effective))) + " of " +
           NumberText(runs.Count()) + " annealing runs count, where " +
           NumberText(std::lround(std::ceil(needed))) + " are needed";
  }
  if (round_trips >= 0.1) return "";
  return "only " + NumberText(std::lround(std::floor(100 * round_trips))) +
         "% of the round trips from the model to its bases and back succeed, where 10% are needed";
}

}  // namespace kaldi::internal::rbm
