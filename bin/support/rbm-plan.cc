#include "bin/support/rbm-plan.h"

#include <algorithm>
#include <cmath>

#include "bin/support/output-names.h"
#include "kernels/random/permutation.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

/// Moves random rows to `held_out`, since files are often sorted by class. The last rows take their
/// places, and the number that is left is returned.
int32 HoldOut(double share, uint64 seed, Matrix<float>* rows, Matrix<float>* held_out) {
  const int32 all = rows->NumRows();
  const int32 count = std::min(RbmReports::kMaxRows, static_cast<int32>(share * all + 1e-4));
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

float DefaultLearnRate(const Rbm& model) {
  return model.IsBinary() ? 0.05F : IsAllGaussian(model) ? 0.001F : 0.005F;
}

/// Enough for about 12,000 updates.
int32 DefaultEpochs(int32 batches) { return std::clamp(12000 / batches, 5, 1000); }

}  // namespace

void RbmPlan::Register(ParseOptions* options) {
  tool.Register(options);
  options->Register("hidden", &hidden, "The number of hidden units");
  options->Register("visible-type", &visible_type, "bernoulli, for data from 0 to 1; or gaussian");
  options->Register("hidden-type", &hidden_type, "bernoulli or gaussian");
  options->Register("init", &init, "A model to start from, in place of those three");
  options->Register("binarize", &binarize,
                    "For Bernoulli units: sample, afresh at each use; threshold; or none");
  options->Register("standardize", &standardize,
                    "For Gaussian units: give each column mean 0 and variance 1, and record how");
  options->Register(
      "method", &method,
      "cd (the default with two Gaussian layers), pcd (persistent CD) or pt (parallel tempering)");
  options->Register("gibbs-steps", &train.gibbs_steps, "Sweeps for each update: the k of CD-k");
  options->Register("temperatures", &train.num_temperatures, "For --method=pt");
  options->Register("epochs", &epochs, "With 0, enough for about 12,000 updates, from 5 to 1,000");
  options->Register("batch-size", &train.batch_size, "Rows, and chains, in each update");
  options->Register(
      "learn-rate", &learn_rate,
      "At the start; by default 0.05, or 0.005 with one Gaussian layer and 0.001 with two");
  options->Register("final-learn-rate", &final_learn_rate, "The rate moves to this in a line");
  options->Register("momentum", &train.momentum, "The share of the last update that is repeated");
  options->Register("weight-decay", &train.weight_decay, "The L2 penalty on the weights");
  options->Register("centring", &train.centring, "Take the gradient about the layers' means");
  options->Register("max-weight", &max_weight, "A larger weight counts as divergence");
  options->Register("held-out", &held_out, "Data to report on, in place of a share of DATA");
  options->Register("held-out-share", &held_out_share, "Of DATA; 2,000 rows at most");
  options->Register("curve", &curve, "Write the learning curves to this SVG file");
  options->Register("json", &json, "Print the last report as JSON");
  options->Register("checkpoint", &checkpoint,
                    "By default MODEL.checkpoint, removed at the end. A named one is kept, and an "
                    "empty name means none");
  options->Register("checkpoint-seconds", &checkpoint_seconds,
                    "Save this often, as well as at each report");
  options->Register("resume", &resume,
                    "A run goes on from its checkpoint. With true it does so even with another "
                    "rate or more epochs, and with false it starts again");
  options->Register("max-gpu-megabytes", &max_gpu_megabytes,
                    "Larger data streams from the host; by default half of the free memory");
  options->Register("binary", &binary, "Write the model in binary");
  for (const char* name : {"learn-rate", "max-gpu-megabytes", "resume"}) options->HideDefault(name);
}

void RbmPlan::Settle(const ParseOptions& options, const std::string& model_name) {
  CheckChoice("method", method, {"cd", "pcd", "pt"});
  CheckChoice("binarize", binarize, {"sample", "threshold", "none"});
  train.method = method == "cd"    ? RbmMethod::kCd
                 : method == "pcd" ? RbmMethod::kPcd
                                   : RbmMethod::kPt;
  train.binarize = binarize == "sample";
  train.Check();
  CheckAtLeast("hidden", hidden, 1);
  CheckAtLeast("epochs", epochs, 0);
  for (const auto& [name, value] :
       {std::pair("learn-rate", learn_rate), {"final-learn-rate", final_learn_rate}})
    CheckNotNegative(name, FiniteOption<float>(name, value));
  CheckNotNegative("max-weight", max_weight);
  CheckNotNegative("checkpoint-seconds", checkpoint_seconds);
  if (options.WasSet("max-gpu-megabytes")) CheckNotNegative("max-gpu-megabytes", max_gpu_megabytes);
  if (!(held_out_share >= 0 && held_out_share <= 0.5F))
    CUMATRIX_THROW << "--held-out-share must be from 0 to 0.5, not " << held_out_share;
  for (const char* name : {"hidden", "visible-type", "hidden-type", "standardize"}) {
    if (!init.empty() && options.WasSet(name))
      CUMATRIX_THROW << "--" << name << " cannot be given with --init, whose model decides it";
  }
  if (options.WasSet("temperatures") && method != "pt")
    CUMATRIX_THROW << "--temperatures needs --method=pt";
  CheckSvgName("--curve", curve);

  // A name such as /dev/null has no folder to put a checkpoint in.
  const bool is_plain_file =
      ClassifyWxfilename(model_name) == kFileOutput && !model_name.starts_with("/dev/");
  if (!options.WasSet("checkpoint") && is_plain_file) checkpoint = model_name + ".checkpoint";
  if (!checkpoint.empty() && ClassifyWxfilename(checkpoint) != kFileOutput)
    CUMATRIX_THROW << "--checkpoint must be a file, not " << Quoted(checkpoint);
  CheckPrintsOnce({model_name.empty() ? "-" : model_name, checkpoint, curve}, json);
  SettleSeed(options, &tool.seed, resume ? SavedSeed(checkpoint) : std::nullopt);
  train.seed = tool.SeedFor(RbmToolOptions::kSteps);
}

RbmProblem RbmPlan::Prepare(const ParseOptions& options, const std::string& data_name) {
  RbmProblem problem;
  Rbm& model = problem.model;
  if (init.empty()) {
    const RbmUnits visible_units =
        WithContext("--visible-type", [&] { return RbmUnitsFromName(visible_type); });
    const RbmUnits hidden_units =
        WithContext("--hidden-type", [&] { return RbmUnitsFromName(hidden_type); });
    RbmColumns columns;
    problem.all_rows = tool.ReadRows(data_name, 0, visible_units, &columns.names);
    model = Rbm(problem.all_rows.NumCols(), hidden, visible_units, hidden_units);
    for (int32 col = 0; visible_units == RbmUnits::kGaussian && col < model.NumVisible(); ++col)
      columns.constants[col] = problem.all_rows(0, col);
    KeepConstantsOf(problem.all_rows, &columns);
    model.SetColumns(std::move(columns));
    if (visible_units == RbmUnits::kGaussian && standardize) FitScaling(problem.all_rows, &model);
    DataToUnits(model, &problem.all_rows);
  } else {
    model = ReadRbm(init);
    problem.all_rows = tool.AdoptRows(&model, data_name);
  }
  if (problem.all_rows.NumRows() == 1) {
    CUMATRIX_THROW << Quoted(data_name) << " is one row of " << Counted(model.NumVisible(), "value")
                   << ", and training needs a row for each of many examples";
  }
  if (!held_out.empty()) problem.held_out = tool.ReadRowsFor(model, held_out);
  problem.num_rows = held_out.empty()
                         ? HoldOut(held_out_share, tool.SeedFor(RbmToolOptions::kHeldOut),
                                   &problem.all_rows, &problem.held_out)
                         : problem.all_rows.NumRows();
  if (binarize == "threshold" && model.VisibleUnits() == RbmUnits::kBernoulli) {
    tool.Binarize(binarize, &problem.all_rows);
    tool.Binarize(binarize, &problem.held_out);
  }
  problem.means = rbm::ColumnMeans(problem.Rows());
  if (init.empty()) {
    CuRand<float> rand = tool.RandFor(RbmToolOptions::kFirstWeights);
    InitializeRbm(problem.means, &rand, &model);
  }

  train.batch_size = std::min(train.batch_size, problem.num_rows);
  if (epochs == 0) epochs = DefaultEpochs(problem.num_rows / train.batch_size);
  if (!options.WasSet("learn-rate")) learn_rate = DefaultLearnRate(model);
  // Persistent chains run off to infinity when such a model's weights overshoot.
  if (!options.WasSet("method") && IsAllGaussian(model)) {
    method = "cd";
    train.method = RbmMethod::kCd;
  }
  return problem;
}

float RbmPlan::LearnRateAt(int64 step, int64 steps) const {
  const double done = static_cast<double>(step) / static_cast<double>(steps);
  return static_cast<float>((1 - done) * learn_rate + done * final_learn_rate);
}

std::vector<RunSetting> RbmPlan::SettingsOf(const RbmProblem& problem) const {
  const uint64 start = init.empty() ? 0 : DigestOf(Matrix<float>(problem.model.Weights()));
  uint64 data = DigestOf(problem.Rows());
  if (const Rbm& model = problem.model; model.HasScaling()) {
    Matrix<float> scaling(2, model.NumVisible());
    scaling.Row(0).CopyFromVec(model.DataMeans());
    scaling.Row(1).CopyFromVec(model.DataStddevs());
    data += DigestOf(scaling);
  }
  return {{"--seed", NumberText(tool.seed), false},
          {"--method", method, false},
          {"--batch-size", NumberText(train.batch_size), false},
          {"--centring", train.centring ? "true" : "false", false},
          {"--binarize", binarize, false},
          {"data", NumberText(data), false},
          {"held-out-data", NumberText(DigestOf(problem.held_out)), false},
          {"first-weights", NumberText(start), false},
          {"--epochs", NumberText(epochs), true},
          {"--learn-rate", NumberText(learn_rate), true},
          {"--final-learn-rate", NumberText(final_learn_rate), true},
          {"--momentum", NumberText(train.momentum), true},
          {"--weight-decay", NumberText(train.weight_decay), true},
          {"--gibbs-steps", NumberText(train.gibbs_steps), true}};
}

}  // namespace kaldi::tool
