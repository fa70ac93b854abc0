#include "cudamatrix/rbm/judge.h"

#include <cmath>

#include "base/fields.h"
#include "cudamatrix/rbm/balance.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/mode-finder.h"
#include "cudamatrix/rbm/moments.h"
#include "cudamatrix/rbm/ops/moves.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-sample.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "cudamatrix/rbm/weighted-picks.h"

namespace kaldi::internal::rbm {
namespace {

constexpr int32 kJudgeVersion = 1;
constexpr int64 kJudgements = 10, kHorizons = 40;
constexpr int32 kRuns = 128, kMostUnitsToSum = 14;

/// Calls visit(a's, b's) on each pair of parameters, as matrices.
template <class Visit>
void ForEachParameter(Rbm* a, const Rbm& b, const Visit& visit) {
  const auto both = [&](const States& own, const States& other) {
    visit(CuSubMatrix<float>(SpanOf(own)), other);
  };
  both(a->Weights(), b.Weights());
  both(AsRow(a->VisibleBias()), AsRow(b.VisibleBias()));
  both(AsRow(a->HiddenBias()), AsRow(b.HiddenBias()));
  both(a->VisibleShapes(), b.VisibleLayer().Shapes());
  both(a->HiddenShapes(), b.HiddenLayer().Shapes());
}

/// One set of runs can move a model only so far. It cannot see where the move takes mass that it
/// has no runs for, so fresh runs must confirm a large gain.
template <class Anneal>
void BalanceInRounds(const Communicator& ranks, const Matrix<float>& rows, const Anneal& anneal,
                     uint64 seed, Runs* runs, Rbm* model) {
  constexpr int32 kMostRounds = 3;
  constexpr double kSmallGain = 0.1;
  const auto score = [&] {
    const LogZEstimate estimate = runs->Estimate();
    return MeanLogLikelihood(*model, estimate.log_z, rows, Vector<float>(), ranks) -
           estimate.standard_error;
  };
  for (int32 round = 0; round < kMostRounds; ++round) {
    std::pair before(*model, *runs);
    const double confirmed = score();
    if (BalanceRegions(ranks, rows, seed, runs, model) < kSmallGain) return;
    *runs = anneal();
    if (score() > confirmed) continue;
    std::tie(*model, *runs) = std::move(before);
    return;
  }
}

/// Between two log-likelihoods of a row.
double LargeGap(const Rbm& model) { return 0.02 * NumVariables(model.VisibleLayer()); }

void ReadLike(std::istream& is, bool binary, const Rbm& like, Rbm* model) {
  model->Read(is, binary);
  if (!model->VisibleLayer().HasFormOf(like.VisibleLayer()) ||
      !model->HiddenLayer().HasFormOf(like.HiddenLayer()))
    CUMATRIX_THROW << "its models have different layers";
}

}  // namespace

Judge::Judge(const FitPlan& plan, const Reporter& reporter)
    : plan_(plan), reporter_(reporter), average_(plan.model) {}

bool Judge::IsDue(int64 earlier, int64 updates) const {
  const auto passes = [&](int64 parts) {
    return earlier * parts / plan_.NumUpdates() < updates * parts / plan_.NumUpdates();
  };
  // A model may be at its best on a small data set long before the first tenth.
  return earlier == 0 ||
         passes(earlier * 2 * kJudgements < plan_.NumUpdates() ? 2 * kJudgements : kJudgements);
}

void Judge::Follow(const Rbm& model, int64 updates) {
  const int64 horizon = std::max<int64>(1, plan_.NumUpdates() / kHorizons);
  const int64 period = std::clamp<int64>(horizon / 16, 1, 10);
  if (updates % period != 0) return;
  const auto share = static_cast<float>(period) / static_cast<float>(std::min(horizon, updates));
  ForEachParameter(&average_, model, [&](CuSubMatrix<float> average, const States& now) {
    Change(&average, op::MoveToward{share}, Reading(now));
  });
}

const Matrix<float>& Judge::ScoredRows() const {
  return reporter_.HeldOut().NumRows() > 0 ? reporter_.HeldOut() : reporter_.Training();
}

double Judge::ScoreOn(const Matrix<float>& rows, const Candidate& candidate) const {
  return MeanLogLikelihood(candidate.model, candidate.log_z, rows, Vector<float>(), plan_.ranks);
}

void Judge::Weigh(const MatrixBase<float>& chains, Stage stage, Candidate* candidate) const {
  Rbm& model = candidate->model;
  candidate->score = -portable::kInfinity<double>;
  // A model that is no distribution has no likelihood, but training may yet mend it.
  if (!WhyImproper(model).empty()) return;
  try {
    const bool is_small = IsQuickToSum(model, kMostUnitsToSum);
    if (!is_small || plan_.modes.Count() > 1 || stage == Stage::kFinished)
      Anneal(chains, stage, candidate);
    if (is_small) {
      candidate->log_z = ExactLogZ(model, {}, plan_.ranks);
      candidate->log_z_error = 0;
    }
  } catch (const RbmImproperError& error) {
    return error.Dismiss();
  }
  candidate->score = ScoreOn(ScoredRows(), *candidate);
}

void Judge::Anneal(const MatrixBase<float>& chains, Stage stage, Candidate* candidate) const {
  Rbm& model = candidate->model;
  const Matrix<float>& training = reporter_.Training();
  // Together the judgements sweep about a third as much as the training does.
  const int64 sweeps = plan_.NumUpdates() * plan_.train.batch_size * plan_.train.gibbs_steps;
  const auto steps =
      static_cast<int32>(std::clamp<int64>(sweeps / (4 * kJudgements * kRuns), 50, 1000));
  const bool is_last = stage != Stage::kTracked;
  const uint64 seed =
      StreamKey(SeedFor(SeedUse::kJudging, plan_.seed), is_last ? -1 : candidate->epoch);
  const bool has_modes = plan_.modes.Count() > 1;
  const int32 count = std::max(kRuns, 16 * plan_.modes.Count());
  ModeFinder finder(model, Stacked(chains, SomeRows(training, 256)), is_last ? 50 : 10, seed, {},
                    plan_.ranks);
  Runs runs = finder.Anneal(is_last ? 2 * count : count, steps);
  if (has_modes && stage != Stage::kAsItIs)
    BalanceModes(plan_.ranks, plan_.modes, seed, &runs, &model);
  if (stage == Stage::kFinished) {
    model.SetLandmarks(finder.Landmarks());
    const auto anneal = [&] { return finder.Anneal((has_modes ? 12 : 4) * count, 2 * steps); };
    runs = has_modes ? EvenRuns(anneal) : anneal();
    has_modes ? BalanceModes(plan_.ranks, plan_.modes, seed, &runs, &model)
              : BalanceInRounds(plan_.ranks, training, anneal, seed, &runs, &model);
  }
  candidate->log_z = runs.Estimate().log_z;
  candidate->log_z_error = runs.Estimate().standard_error;
}

void Judge::Assess(const RowShare& share, const States& chains, Rbm* model, RbmReport* report) {
  latest_ = {average_, report->epoch};
  Weigh(share.Whole(chains, SomePlaces(share.All(), 64)), Stage::kTracked, &latest_);
  if (!std::isfinite(latest_.score)) return;
  report->log_likelihood = ScoreOn(reporter_.Training(), latest_);
  if (reporter_.HeldOut().NumRows() > 0) report->held_out_log_likelihood = latest_.score;
  if (plan_.modes.Count() > 1) {
    for (const auto& [own, averaged, balanced] :
         {std::tuple(&model->VisibleBias(), &average_.VisibleBias(), &latest_.model.VisibleBias()),
          {&model->HiddenBias(), &average_.HiddenBias(), &latest_.model.HiddenBias()}}) {
      own->AddVec(-1, *averaged);
      own->AddVec(1, *balanced);
      averaged->CopyFromVec(*balanced);
    }
  }
  if (latest_.score - latest_.log_z_error > best_.score - best_.log_z_error) best_ = latest_;
}

double Judge::ErrorOfDifference(const Candidate& a, const Candidate& b) const {
  const CuRepeatable repeatable;
  Vector<double> gaps = FreeEnergies(a.model, ScoredRows(), plan_.ranks);
  gaps.AddVec(-1, FreeEnergies(b.model, ScoredRows(), plan_.ranks));
  gaps.Add(-gaps.Sum() / gaps.Dim());
  const int32 distinct = std::min(
      gaps.Dim(), plan_.held_out.NumRows() > 0 ? plan_.held_out.NumRows() : plan_.num_rows);
  return std::sqrt(VecVec(gaps, gaps) / gaps.Dim() / distinct + a.log_z_error * a.log_z_error +
                   b.log_z_error * b.log_z_error);
}

Judge::Candidate Judge::IndependentUnits() const {
  const CuRepeatable repeatable;
  RbmLayer layer = average_.VisibleLayer();
  if (layer.Units() == RbmUnits::kGaussian) {
    Vector<float> precisions = ColumnStddevs(plan_.Rows(), plan_.RowWeights());
    precisions.ApplyPow(2);
    for (const auto& [column, value] : average_.Columns().constants) precisions(column) = 1;
    precisions.ApplyFloor(1 / op::ChoosePrecisionFactor::kMostPrecision);
    precisions.InvertElements();
    layer.Precisions().CopyFromVec(precisions);
  }
  layer.Bias().CopyFromVec(BiasesFor(layer, plan_.means));
  Candidate independent{Rbm(std::move(layer), RbmLayer(1, RbmUnits::kBernoulli))};
  if (average_.HasScaling())
    independent.model.SetScaling(average_.DataMeans(), average_.DataStddevs());
  independent.log_z = ExactLogZ(independent.model);
  independent.score = ScoreOn(ScoredRows(), independent);
  return independent;
}

Judge::Candidate Judge::Choose(const Rbm& last) const {
  const auto is_beaten = [&](const Candidate& other, double errors, double margin) {
    return best_.score > other.score &&
           (std::isinf(other.score) ||
            best_.score - other.score > errors * ErrorOfDifference(best_, other) + margin);
  };
  if (plan_.keeps_best != true || std::isinf(best_.score)) {
    Candidate plain{last, plan_.num_epochs};
    Weigh(Matrix<float>(), Stage::kAsItIs, &plain);
    if (plan_.keeps_best.has_value() || !is_beaten(plain, 3, LargeGap(last))) return plain;
  }
  // The latest has had the most training, so an earlier one must be clearly better.
  Candidate kept = is_beaten(latest_, 1, 0) ? best_ : latest_;
  Weigh(Matrix<float>(), Stage::kFinished, &kept);
  return kept;
}

Rbm Judge::Conclude(const Rbm& last, RbmVerdict* verdict) const {
  Candidate kept = Choose(last);
  const Candidate independent = IndependentUnits();
  // A few held-out rows have a wide error, so a gain that is large for the row's size also counts.
  const double needed = std::min(3 * ErrorOfDifference(kept, independent), LargeGap(last));
  *verdict = {kept.epoch, kept.score, independent.score, kept.score - independent.score > needed};
  return std::move(kept.model);
}

void Judge::Write(std::ostream& os, bool binary) const {
  WriteToken(os, binary, "<Judge>");
  WriteField(os, binary, "<Version>", kJudgeVersion);
  average_.Write(os, binary);
  for (const Candidate* candidate : {&latest_, &best_}) {
    WriteField(os, binary, "<Epoch>", candidate->epoch);
    if (candidate->epoch < 0) continue;
    candidate->model.Write(os, binary);
    WriteField(os, binary, "<ZLog>", candidate->log_z);
    WriteField(os, binary, "<ZError>", candidate->log_z_error);
    WriteField(os, binary, "<Value>", candidate->score);
  }
  WriteLastToken(os, binary, "</Judge>");
}

void Judge::Read(std::istream& is, bool binary, const Rbm& model) {
  average_ = model;
  if (Peek(is, binary) != '<' || PeekToken(is, binary) != 'J') return;
  ExpectToken(is, binary, "<Judge>");
  ExpectVersion(is, binary, "the saved judge", kJudgeVersion);
  ReadLike(is, binary, model, &average_);
  for (Candidate* candidate : {&latest_, &best_}) {
    candidate->epoch = ReadField<int32>(is, binary, "<Epoch>");
    if (candidate->epoch < 0) continue;
    ReadLike(is, binary, model, &candidate->model);
    candidate->log_z = ReadField<double>(is, binary, "<ZLog>");
    candidate->log_z_error = ReadField<double>(is, binary, "<ZError>");
    candidate->score = ReadField<double>(is, binary, "<Value>");
  }
  ExpectToken(is, binary, "</Judge>");
}

}  // namespace kaldi::internal::rbm
