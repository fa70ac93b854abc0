#include "cudamatrix/rbm/fit-plan.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/comm/shared-checkpoint.h"
#include "cudamatrix/rbm/first-model.h"
#include "cudamatrix/rbm/gaussian-start.h"
#include "cudamatrix/rbm/kinds.h"
#include "cudamatrix/rbm/moments.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/reporter.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "kernels/random/permutation.h"
#include "util/words.h"

namespace kaldi {
namespace internal::rbm {
namespace {

constexpr int32 kUsualUpdates = 12000;
constexpr double kMostAdamRate = 0.03;
constexpr std::array kMethodNames = {"cd", "pcd", "pt"};

/// A run that goes on keeps these choices unless it is told otherwise, even if it gets another
/// rate. A checkpoint of version 1 has only the method, and the rest get the defaults that it had.
void AdoptSavedChoices(RbmFitOptions* options) {
  const SavedSettings saved(options->checkpoint);
  const std::optional<std::string> method = saved.Find("--method");
  if (!method) return;
  for (size_t n = 0; n < kMethodNames.size() && !options->method; ++n) {
    if (*method == kMethodNames[n]) options->method = static_cast<RbmMethod>(n);
  }
  const auto adopt = [](auto& option, auto value) { option = option.value_or(value); };
  adopt(
      options->visible_units,
      RbmUnitsFromName(saved.Find("--visible-type").value_or(RbmUnitsName(RbmUnits::kBernoulli))));
  adopt(options->optimizer,
        saved.Find("--optimizer") == "adam" ? RbmOptimizer::kAdam : RbmOptimizer::kMomentum);
  adopt(options->learn_variance, saved.Find("--learn-variance") == "true");
  if (const std::string keeps = saved.Find("--keep-best").value_or("auto"); keeps != "auto")
    adopt(options->keep_best, keeps == "true");
}

RbmTrainOptions StepOptionsOf(const RbmFitOptions& options) {
  RbmTrainOptions train;
  train.batch_size = options.batch_size;
  train.gibbs_steps = options.gibbs_steps.value_or(1);
  train.num_temperatures = options.num_temperatures;
  train.momentum = options.momentum.value_or(train.momentum);
  train.weight_decay = options.weight_decay;
  train.l1_penalty = options.l1_penalty.value_or(0);
  train.centring = options.centring;
  train.binarize = options.binarizing == RbmBinarizing::kSample;
  return train;
}

/// Adam moves each weight by about this much. A small model can take more, and a short run needs
/// more. But the chains must keep up, and they take about `spread` sweeps to cross Gaussian data.
float AdamsRateFor(const Rbm& model, double spread, int64 updates) {
  const double usual = model.IsBinary() ? 0.006 : 0.003;
  if (AreReal(model.VisibleUnits()) && AreReal(model.HiddenUnits()))
    return static_cast<float>(usual);
  const double of_size =
      0.7 / std::sqrt(static_cast<double>(model.NumVisible()) * model.NumHidden());
  const double haste =
      std::clamp(std::sqrt(kUsualUpdates / static_cast<double>(updates)), 1.0, 2.0);
  const double rate = haste * std::clamp(of_size, usual, kMostAdamRate);
  return static_cast<float>(spread > 0 ? std::min(rate, kMostAdamRate / std::sqrt(spread)) : rate);
}

/// It grows with the hidden units for each row, which is how readily a model overfits. Its limits
/// leave the weights able to grow from their start.
float L1PenaltyFor(const Rbm& model, double rows) {
  if (AreReal(model.VisibleUnits())) return 0;  // It would undo their start.
  const double penalty =
      std::min({0.5 * model.NumHidden() / rows, model.NumVisible() / 2000.0, 0.125});
  // Real units vary more, so they need smaller weights.
  return static_cast<float>(AreReal(model.HiddenUnits()) ? 10 * penalty : penalty);
}

double EffectiveRows(const VectorBase<float>& weights, int32 rows) {
  if (weights.Dim() == 0) return rows;
  const CuRepeatable repeatable;
  const Vector<double> exact(weights);
  return exact.Sum() * exact.Sum() / VecVec(exact, exact);
}

uint64 DigestOfRow(const VectorBase<float>& row) {
  return row.Dim() == 0 ? 0 : DigestOf(SubMatrix<float>(row.Data(), 1, row.Dim(), row.Dim()));
}

}  // namespace

void CheckManyExamples(const std::string& what, const MatrixBase<float>& rows) {
  if (rows.NumRows() != 1) return;
  CUMATRIX_THROW << what << " is one row of " << Counted(rows.NumCols(), "value")
                 << ", and training needs a row for each of many examples";
}

FitPlan::FitPlan(RbmFitData data, RbmFitOptions options)
    : ranks(options.ranks),
      seed(comm::SeedOfRun(ranks, options.seed, options.checkpoint)),
      train(StepOptionsOf(options)) {
  AdoptSavedChoices(&options);
  CheckManyExamples("the data", data.rows);
  CheckRowWeights(data.weights, data.rows.NumRows());
  model = options.init ? ModelAdopting(data, *options.init) : ModelToSuit(data, options);
  all_rows = UnitsOfData(model, std::move(data.rows));
  weights = std::move(data.weights);
  num_rows = all_rows.NumRows();
  if (data.held_out.NumRows() == 0) {
    HoldOut(options.held_out_share);
  } else {
    WithContext("the held-out rows", [&] {
      held_out = UnitsOfData(model, std::move(data.held_out));
      held_out_weights = std::move(data.held_out_weights);
      CheckRowWeights(held_out_weights, held_out.NumRows());
    });
  }
  if (options.binarizing == RbmBinarizing::kThreshold &&
      model.VisibleUnits() == RbmUnits::kBernoulli) {
    BinarizeRows(options.binarizing, seed, &all_rows);
    BinarizeRows(options.binarizing, seed, &held_out);
  }
  means = ColumnMeans(Rows(), RowWeights());
  if (!options.init) {
    CuRand<float> rand = RandFor(SeedUse::kFirstWeights, seed);
    InitializeRbm(means, &rand, &model);
  }
  ChooseSchedule(options);
  if (!options.method && train.method == RbmMethod::kPcd) {
    modes = FindModes(Rows(), RowWeights(), model.VisibleLayer(), train.batch_size,
                      SeedFor(SeedUse::kModes, seed));
  }
  keeps_best = options.keep_best;
  if (train.optimizer == RbmOptimizer::kAdam || modes.Count() > 1)
    keeps_best = keeps_best.value_or(true);
  ListSettings(options);
}

// The rows are random, since files are often sorted by class. The last rows take their places.
void FitPlan::HoldOut(double share) {
  const int32 all = all_rows.NumRows();
  const bool has_weights = weights.Dim() > 0;
  const auto counted = static_cast<int32>(
      has_weights ? all - std::count(weights.Data(), weights.Data() + all, 0.0F) : all);
  const int32 count = std::min(Reporter::kMaxRows, static_cast<int32>(share * counted + 1e-4));
  const RandOrder order(SeedFor(SeedUse::kHeldOut, seed), all);
  std::vector<int32> chosen;
  for (int32 i = 0; std::ssize(chosen) < count; ++i) {
    if (!has_weights || weights(order(i)) > 0) chosen.push_back(order(i));
  }
  std::sort(chosen.rbegin(), chosen.rend());
  held_out.Resize(count, count == 0 ? 0 : all_rows.NumCols(), kUndefined);
  held_out_weights.Resize(has_weights ? count : 0);
  for (int32 i = 0; i < count; ++i) {
    held_out.Row(i).CopyFromVec(all_rows.Row(chosen[i]));
    all_rows.Row(chosen[i]).CopyFromVec(all_rows.Row(all - 1 - i));
    if (has_weights) held_out_weights(i) = std::exchange(weights(chosen[i]), weights(all - 1 - i));
  }
  num_rows = all - count;
}

void FitPlan::ChooseSchedule(const RbmFitOptions& options) {
  const int32 real_layers =
      int32{AreReal(model.VisibleUnits())} + int32{AreReal(model.HiddenUnits())};
  // Persistent chains run off to infinity when the weights between two real layers overshoot.
  train.method = options.method.value_or(real_layers == 2 ? RbmMethod::kCd : RbmMethod::kPcd);
  train.optimizer = options.optimizer.value_or(
      options.method || options.learn_rate || options.momentum ? RbmOptimizer::kMomentum
                                                               : RbmOptimizer::kAdam);
  train.batch_size = std::min(train.batch_size, num_rows);
  train.seed = SeedFor(SeedUse::kSteps, seed);
  train.learn_variance =
      model.VisibleUnits() == RbmUnits::kGaussian &&
      options.learn_variance.value_or(model.HasScaling() || !model.HasKaldisUnits());

  const bool has_start = !options.init && train.learn_variance && model.HasScaling();
  const double spread = has_start ? StartAtCovariance(Rows(), RowWeights(), &model) : 0;

  const int32 batches = num_rows / train.batch_size;
  num_epochs = options.num_epochs;
  if (train.optimizer == RbmOptimizer::kMomentum) {
    constexpr std::array kRates = {0.05F, 0.005F, 0.001F};
    if (num_epochs == 0) num_epochs = std::clamp(kUsualUpdates / batches, 5, 1000);
    learn_rate = options.learn_rate.value_or(kRates[real_layers]);
    return;
  }
  const bool has_sites = model.VisibleUnits() == RbmUnits::kCategorical;
  if (num_epochs == 0) num_epochs = std::max((has_sites ? 20000 : kUsualUpdates) / batches, 5);
  learn_rate = options.learn_rate.value_or(AdamsRateFor(model, spread, NumUpdates()));
  train.momentum = options.momentum.value_or(0);
  train.gibbs_steps = options.gibbs_steps.value_or(has_sites || spread > 0 ? 3 : 1);
  train.l1_penalty =
      options.l1_penalty.value_or(L1PenaltyFor(model, EffectiveRows(RowWeights(), num_rows)));
}

void FitPlan::ListSettings(const RbmFitOptions& options) {
  const uint64 start = options.init ? DigestOf(Matrix<float>(model.Weights())) : 0;
  uint64 data = DigestOf(Rows());
  if (model.HasScaling()) {
    Matrix<float> scaling(2, model.NumVisible());
    scaling.Row(0).CopyFromVec(model.DataMeans());
    scaling.Row(1).CopyFromVec(model.DataStddevs());
    data += DigestOf(scaling);
  }
  const char* binarizing = options.binarizing == RbmBinarizing::kSample      ? "sample"
                           : options.binarizing == RbmBinarizing::kThreshold ? "threshold"
                                                                             : "none";
  const auto text = [](bool is_on) { return is_on ? "true" : "false"; };
  constexpr bool kMayChange = true;
  settings = {
      {"--seed", NumberText(seed)},
      {"--method", options.method ? kMethodNames[static_cast<int>(*options.method)] : "auto"},
      {"--visible-type", RbmUnitsFullName(model.VisibleUnits())},
      {"--optimizer", train.optimizer == RbmOptimizer::kAdam ? "adam" : "momentum"},
      {"--batch-size", NumberText(train.batch_size)},
      {"--centring", text(train.centring)},
      {"--learn-variance", text(train.learn_variance)},
      {"--keep-best", keeps_best ? text(*keeps_best) : "auto"},
      {"--binarize", binarizing},
      {"data", NumberText(data)},
      {"row-weights", NumberText(DigestOfRow(RowWeights()) + DigestOfRow(held_out_weights))},
      {"held-out-data", NumberText(DigestOf(held_out))},
      {"first-weights", NumberText(start)},
      {"--epochs", NumberText(num_epochs), kMayChange},
      {"--learn-rate", NumberText(learn_rate), kMayChange},
      {"--final-learn-rate", NumberText(options.final_learn_rate), kMayChange},
      {"--momentum", NumberText(train.momentum), kMayChange},
      {"--weight-decay", NumberText(train.weight_decay), kMayChange},
      {"--l1-penalty", NumberText(train.l1_penalty), kMayChange},
      {"--gibbs-steps", NumberText(train.gibbs_steps), kMayChange}};
}

}  // namespace internal::rbm

void RbmFitOptions::Check() const {
  internal::rbm::StepOptionsOf(*this).Check();
  checkpoint.Check();
  const auto require = [](bool holds, const char* rule, auto value) {
    if (!holds) CUMATRIX_THROW << rule << ", not " << value;
  };
  require(num_hidden >= 1, "the hidden units must be 1 or more", num_hidden);
  require(hidden_states >= 2, "a hidden site's states must be 2 or more", hidden_states);
  require(num_epochs >= 0, "the epochs must be 0 or more", num_epochs);
  for (const float rate : {learn_rate.value_or(0), final_learn_rate})
    require(rate >= 0 && std::isfinite(rate), "a rate must be finite, and 0 or more", rate);
  require(max_weight >= 0, "the limit on a weight must be 0 or more", max_weight);
  require(held_out_share >= 0 && held_out_share <= 0.5F, "the held-out share must be from 0 to 0.5",
          held_out_share);
}

}  // namespace kaldi
