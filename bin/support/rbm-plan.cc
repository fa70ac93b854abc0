#include "bin/support/rbm-plan.h"

#include <algorithm>

#include "bin/support/checkpoints.h"
#include "bin/support/output-names.h"
#include "bin/support/ranks.h"
#include "util/words.h"

namespace kaldi::tool {

void RbmPlan::Register(ParseOptions* options) {
  tool.Register(options);
  options->Register("hidden", &fit.num_hidden, "The number of hidden units");
  options->Register("visible-type", &visible_type_,
                    "bernoulli, spin, categorical or gaussian; auto goes by the data");
  options->Register("hidden-type", &hidden_type_,
                    "Those, or drelu; auto is drelu for categorical data, and else bernoulli");
  options->Register("hidden-states", &fit.hidden_states, "Of each categorical hidden unit");
  options->Register("init", &init_, "A model to start from, in place of those four");
  weighting_.Register(options, "DATA");
  options->Register("binarize", &binarize_,
                    "For Bernoulli units: sample, afresh at each use; threshold; or none");
  options->Register("standardize", &fit.standardize,
                    "For Gaussian units: give each column mean 0 and variance 1, and record how");
  options->Register("learn-variance", &learn_variance_,
                    "Of Gaussian visible units; by default, if they are standardised");
  options->Register("method", &method_,
                    "cd, pcd (persistent CD) or pt (parallel tempering); auto is pcd that also "
                    "weighs separate modes");
  options->Register(
      "optimizer", &optimizer_,
      "adam or momentum; auto is adam, unless --method, --learn-rate or --momentum is given");
  options->Register("gibbs-steps", &gibbs_steps_, "Sweeps for each update: the k of CD-k");
  options->Register("temperatures", &fit.num_temperatures, "For --method=pt");
  options->Register("epochs", &fit.num_epochs, "With 0, enough for 12,000 to 20,000 updates");
  options->Register("batch-size", &fit.batch_size, "Rows, and chains, in each update");
  options->Register("learn-rate", &learn_rate_,
                    "At the start; by default it suits the optimiser and the units");
  options->Register("final-learn-rate", &fit.final_learn_rate, "The rate moves to this in a line");
  options->Register("momentum", &momentum_, "The share of the last update that is repeated");
  options->Register("weight-decay", &fit.weight_decay, "The L2 penalty on the weights");
  options->Register("l1-penalty", &l1_penalty_,
                    "The L1 penalty, which each hidden unit's mean |w| multiplies");
  options->Register(
      "keep-best", &keep_best_,
      "Keep the averaged model of the best held-out likelihood, and not the last one");
  options->Register("require-gain", &require_gain,
                    "Fail if the model is no better than independent units");
  options->Register("centring", &fit.centring, "Take the gradient about the layers' means");
  options->Register("max-weight", &fit.max_weight, "A larger weight counts as divergence");
  options->Register("held-out", &held_out_, "Data to report on, in place of a share of DATA");
  options->Register("held-out-share", &fit.held_out_share, "Of DATA; 2,000 rows at most");
  options->Register("curve", &curve, "Write the learning curves to this SVG file");
  options->Register("json", &json, "Print the last report as JSON");
  options->Register("checkpoint", &fit.checkpoint.path,
                    "By default MODEL.checkpoint, removed at the end. A named one is kept, and an "
                    "empty name means none");
  options->Register("checkpoint-seconds", &fit.checkpoint.seconds,
                    "Save this often, as well as at each report");
  options->Register("resume", &resume_,
                    "A run goes on from its checkpoint. With true it does so even with another "
                    "rate or more epochs, and with false it starts again");
  options->Register("max-gpu-megabytes", &max_gpu_megabytes_,
                    "Larger data streams from the host; by default half of the free memory");
  options->Register("binary", &binary, "Write the model in binary");
  for (const char* name : {"learn-rate", "momentum", "l1-penalty", "gibbs-steps", "learn-variance",
                           "max-gpu-megabytes", "resume"})
    options->HideDefault(name);
}

void RbmPlan::Check(const ParseOptions& options) const {
  CheckChoice("method", method_, {"auto", "cd", "pcd", "pt"});
  CheckChoice("optimizer", optimizer_, {"auto", "adam", "momentum"});
  weighting_.Check(options);
  CheckAtLeast("hidden", fit.num_hidden, 1);
  CheckAtLeast("epochs", fit.num_epochs, 0);
  for (const auto& [name, value] :
       {std::pair("learn-rate", learn_rate_), {"final-learn-rate", fit.final_learn_rate}})
    CheckNotNegative(name, FiniteOption<float>(name, value));
  CheckNotNegative("max-weight", fit.max_weight);
  CheckNotNegative("checkpoint-seconds", fit.checkpoint.seconds);
  if (options.WasSet("max-gpu-megabytes"))
    CheckNotNegative("max-gpu-megabytes", max_gpu_megabytes_);
  if (!(fit.held_out_share >= 0 && fit.held_out_share <= 0.5F))
    CUMATRIX_THROW << "--held-out-share must be from 0 to 0.5, not " << fit.held_out_share;
  if (const std::string& path = fit.checkpoint.path;
      !path.empty() && ClassifyWxfilename(path) != kFileOutput)
    CUMATRIX_THROW << "--checkpoint must be a file, not " << Quoted(path);
  fit.Check();
  for (const char* name :
       {"hidden", "visible-type", "hidden-type", "hidden-states", "standardize"}) {
    if (!init_.empty() && options.WasSet(name))
      CUMATRIX_THROW << "--" << name << " cannot be given with --init, whose model decides it";
  }
  if (options.WasSet("temperatures") && method_ != "pt")
    CUMATRIX_THROW << "--temperatures needs --method=pt";
  if (options.WasSet("hidden-states") && fit.hidden_units != RbmUnits::kCategorical)
    CUMATRIX_THROW << "--hidden-states needs --hidden-type=categorical";
  CheckSvgName("--curve", curve);
}

void RbmPlan::Settle(const ParseOptions& options, const std::string& model_name) {
  // A name such as /dev/null has no folder to put a checkpoint in.
  const bool is_plain_file =
      ClassifyWxfilename(model_name) == kFileOutput && !model_name.starts_with("/dev/");
  if (!options.WasSet("checkpoint") && is_plain_file)
    fit.checkpoint.path = model_name + ".checkpoint";
  fit.checkpoint.resume = ResumeOf(options, resume_);
  fit.binarizing = BinarizingNamed(binarize_, {"sample", "threshold", "none"});
  const auto units_named = [](const char* option, const std::string& name) {
    return name == "auto"
               ? std::nullopt
               : std::optional(WithContext(option, [&] { return RbmUnitsFromName(name); }));
  };
  fit.visible_units = units_named("--visible-type", visible_type_);
  fit.hidden_units = units_named("--hidden-type", hidden_type_);
  if (options.WasSet("gibbs-steps")) fit.gibbs_steps = gibbs_steps_;
  if (options.WasSet("momentum")) fit.momentum = momentum_;
  if (options.WasSet("l1-penalty")) fit.l1_penalty = l1_penalty_;
  if (options.WasSet("learn-variance")) fit.learn_variance = learn_variance_;
  if (options.WasSet("keep-best")) fit.keep_best = keep_best_;
  Check(options);
  CheckPrintsOnce({model_name.empty() ? "-" : model_name, fit.checkpoint.path, curve}, json);

  if (optimizer_ != "auto")
    fit.optimizer = optimizer_ == "adam" ? RbmOptimizer::kAdam : RbmOptimizer::kMomentum;
  if (method_ != "auto")
    fit.method = method_ == "cd"    ? RbmMethod::kCd
                 : method_ == "pcd" ? RbmMethod::kPcd
                                    : RbmMethod::kPt;
  if (options.WasSet("learn-rate")) fit.learn_rate = learn_rate_;
  if (max_gpu_megabytes_ >= 0)
    fit.max_device_bytes = static_cast<int64>(std::min(max_gpu_megabytes_, 1e12) * 1e6);
  SettleSeed(fit.ranks, options, &tool.seed, fit.checkpoint);
  fit.seed = tool.seed;
}

RbmFitData RbmPlan::ReadInputs(const std::string& data_name) {
  RbmFitData data;
  if (init_.empty()) {
    data = tool.reading.ReadToTrain(data_name, held_out_, fit.visible_units);
  } else {
    const Rbm& first = fit.init.emplace(ReadRbm(init_));
    data.rows = tool.reading.ReadFor(first, data_name, &data.column_names);
    if (!held_out_.empty())
      data.held_out = tool.reading.ReadFor(first, held_out_, &data.column_names);
  }
  rbm::CheckManyExamples(Quoted(data_name), data.rows);
  data.weights = weighting_.WeightsOf(data.rows);
  data.held_out_weights = weighting_.ByIdentity(data.held_out);
  return data;
}

}  // namespace kaldi::tool
