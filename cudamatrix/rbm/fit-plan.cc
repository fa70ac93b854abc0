#include "cudamatrix/rbm/fit-plan.h"

#include <algorithm>
#include <cmath>

#include "base/number-text.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/reporter.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "kernels/random/permutation.h"
#include "util/words.h"

namespace kaldi {
namespace internal::rbm {
namespace {

Rbm ModelToSuit(const RbmFitData& data, const RbmFitOptions& options) {
  const Matrix<float>& rows = data.rows;
  CheckRbmData(rows, rows.NumCols(), options.visible_units);
  Rbm model(rows.NumCols(), options.num_hidden, options.visible_units, options.hidden_units);
  const bool is_gaussian = options.visible_units == RbmUnits::kGaussian;
  RbmColumns columns{data.column_names, {}};
  for (int32 col = 0; is_gaussian && col < rows.NumCols(); ++col)
    columns.constants[col] = rows(0, col);
  KeepConstantsOf(rows, &columns);
  model.SetColumns(std::move(columns));
  if (is_gaussian && options.standardize) FitScaling(rows, &model);
  return model;
}

/// The model gains the data's names, and keeps only the constants that the data keeps to.
Rbm ModelAdopting(const RbmFitData& data, Rbm model) {
  CheckRbmData(data.rows, model.NumVisible(), model.VisibleUnits());
  RbmColumns columns = model.Columns();
  if (columns.names.empty()) columns.names = data.column_names;
  if (!data.column_names.empty() && data.column_names != columns.names)
    CUMATRIX_THROW << "the data's columns must have the names of the first model's, in its order";
  KeepConstantsOf(data.rows, &columns);
  model.SetColumns(std::move(columns));
  return model;
}

/// Moves random rows to `held_out`, since files are often sorted by class. The last rows take their
/// places, and the number that is left is returned.
int32 HoldOut(double share, uint64 seed, Matrix<float>* rows, Matrix<float>* held_out) {
  const int32 all = rows->NumRows();
  const int32 count = std::min(Reporter::kMaxRows, static_cast<int32>(share * all + 1e-4));
  const RandOrder order(seed, all);
  std::vector<int32> chosen(count);
  for (int32 i = 0; i < count; ++i) chosen[i] = order(i);
  std::sort(chosen.rbegin(), chosen.rend());
  held_out->Resize(count, count == 0 ? 0 : rows->NumCols(), kUndefined);
  for (int32 i = 0; i < count; ++i) {
    held_out->Row(i).CopyFromVec(rows->Row(chosen[i]));
    rows->Row(chosen[i]).CopyFromVec(rows->Row(all - 1 - i));
  }
  return all - count;
}

RbmTrainOptions StepOptionsOf(const RbmFitOptions& options) {
  RbmTrainOptions train;
  train.batch_size = options.batch_size;
  train.gibbs_steps = options.gibbs_steps;
  train.num_temperatures = options.num_temperatures;
  train.momentum = options.momentum;
  train.weight_decay = options.weight_decay;
  train.centring = options.centring;
  train.binarize = options.binarizing == RbmBinarizing::kSample;
  return train;
}

/// Enough for about 12,000 updates.
int32 DefaultEpochs(int32 batches) { return std::clamp(12000 / batches, 5, 1000); }

}  // namespace

void CheckManyExamples(const std::string& what, const MatrixBase<float>& rows) {
  if (rows.NumRows() != 1) return;
  CUMATRIX_THROW << what << " is one row of " << Counted(rows.NumCols(), "value")
                 << ", and training needs a row for each of many examples";
}

FitPlan::FitPlan(RbmFitData data, const RbmFitOptions& options)
    : seed(SeedOfRun(options.seed, options.checkpoint)),
      model(options.init ? ModelAdopting(data, *options.init) : ModelToSuit(data, options)),
      all_rows(std::move(data.rows)),
      held_out(std::move(data.held_out)),
      num_rows(all_rows.NumRows()),
      train(StepOptionsOf(options)) {
  CheckManyExamples("the data", all_rows);
  DataToUnits(model, &all_rows);
  if (held_out.NumRows() == 0) {
    num_rows =
        HoldOut(options.held_out_share, SeedFor(SeedUse::kHeldOut, seed), &all_rows, &held_out);
  } else {
    WithContext("the held-out rows",
                [&] { CheckRbmData(held_out, model.NumVisible(), model.VisibleUnits()); });
    DataToUnits(model, &held_out);
  }
  const bool has_gaussian_data = model.VisibleUnits() == RbmUnits::kGaussian;
  if (options.binarizing == RbmBinarizing::kThreshold && !has_gaussian_data) {
    BinarizeRows(options.binarizing, seed, &all_rows);
    BinarizeRows(options.binarizing, seed, &held_out);
  }
  means = ColumnMeans(Rows());
  if (!options.init) {
    CuRand<float> rand = RandFor(SeedUse::kFirstWeights, seed);
    InitializeRbm(means, &rand, &model);
  }

  const bool is_all_gaussian = has_gaussian_data && model.HiddenUnits() == RbmUnits::kGaussian;
  // Persistent chains run off to infinity when such a model's weights overshoot.
  train.method = options.method.value_or(is_all_gaussian ? RbmMethod::kCd : RbmMethod::kPcd);
  train.batch_size = std::min(train.batch_size, num_rows);
  train.seed = SeedFor(SeedUse::kSteps, seed);
  num_epochs =
      options.num_epochs > 0 ? options.num_epochs : DefaultEpochs(num_rows / train.batch_size);
  const float usual_rate = model.IsBinary() ? 0.05F : is_all_gaussian ? 0.001F : 0.005F;
  learn_rate = options.learn_rate.value_or(usual_rate);
}

std::vector<RunSetting> FitPlan::Settings(const RbmFitOptions& options) const {
  const uint64 start = options.init ? DigestOf(Matrix<float>(model.Weights())) : 0;
  uint64 data = DigestOf(Rows());
  if (model.HasScaling()) {
    Matrix<float> scaling(2, model.NumVisible());
    scaling.Row(0).CopyFromVec(model.DataMeans());
    scaling.Row(1).CopyFromVec(model.DataStddevs());
    data += DigestOf(scaling);
  }
  const char* method = train.method == RbmMethod::kCd    ? "cd"
                       : train.method == RbmMethod::kPcd ? "pcd"
                                                         : "pt";
  const char* binarizing = options.binarizing == RbmBinarizing::kSample      ? "sample"
                           : options.binarizing == RbmBinarizing::kThreshold ? "threshold"
                                                                             : "none";
  constexpr bool kMayChange = true;
  return {{"--seed", NumberText(seed)},
          {"--method", method},
          {"--batch-size", NumberText(train.batch_size)},
          {"--centring", train.centring ? "true" : "false"},
          {"--binarize", binarizing},
          {"data", NumberText(data)},
          {"held-out-data", NumberText(DigestOf(held_out))},
          {"first-weights", NumberText(start)},
          {"--epochs", NumberText(num_epochs), kMayChange},
          {"--learn-rate", NumberText(learn_rate), kMayChange},
          {"--final-learn-rate", NumberText(options.final_learn_rate), kMayChange},
          {"--momentum", NumberText(train.momentum), kMayChange},
          {"--weight-decay", NumberText(train.weight_decay), kMayChange},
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
  require(num_epochs >= 0, "the epochs must be 0 or more", num_epochs);
  for (const float rate : {learn_rate.value_or(0), final_learn_rate})
    require(rate >= 0 && std::isfinite(rate), "a rate must be finite, and 0 or more", rate);
  require(max_weight >= 0, "the limit on a weight must be 0 or more", max_weight);
  require(held_out_share >= 0 && held_out_share <= 0.5F, "the held-out share must be from 0 to 0.5",
          held_out_share);
}

}  // namespace kaldi
