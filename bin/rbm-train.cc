#include <filesystem>

#include "bin/support/checkpoints.h"
#include "bin/support/device.h"
#include "bin/support/ranks.h"
#include "bin/support/rbm-plan.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Trains a restricted Boltzmann machine on the rows of DATA. If a run is stopped, the same\n"
    "command goes on from its checkpoint. Under mpirun the ranks share each batch, and the model\n"
    "is the same.\n"
    "\n"
    "Usage: rbm-train [options] DATA MODEL\n"
    "  e.g. yes 0,0,1,1 1,1,0,0 | head -100 | xargs -n1 | rbm-train --hidden=2 - small.rbm\n";

void LogStart(const RbmFitStatus& status, const Rbm& model, const CheckpointOptions& checkpoint) {
  KALDI_LOG << "Training " << model.NumVisible() << ' ' << RbmUnitsFullName(model.VisibleUnits())
            << " x " << model.NumHidden() << ' ' << RbmUnitsFullName(model.HiddenUnits())
            << " units on " << Counted(status.num_rows, "row") << ", with "
            << status.num_held_out_rows << " held out";
  if (status.num_modes > 1) KALDI_LOG << "The data has " << status.num_modes << " separate modes";
  if (status.is_streamed) KALDI_LOG << "The data streams from the host";
  if (!status.is_resumed) return WarnIfAskedToResume(checkpoint);
  KALDI_LOG << "Resuming from " << Quoted(checkpoint.path) << ", after " << status.updates_done
            << " of " << status.num_updates << " updates";
}

void LogEpoch(const RbmFitStatus& status) {
  const RbmReport& report = status.reports.back();
  KALDI_LOG << "Epoch " << report.epoch << " of " << status.num_epochs << ": " << report.Text();
}

[[noreturn]] void ThrowDiverged(const RbmDivergedError& error, const RbmFitOptions& options) {
  const bool is_unscaled = options.init ? options.init->VisibleUnits() == RbmUnits::kGaussian &&
                                              !options.init->HasScaling()
                                        : !options.standardize;
  const std::string& path = options.checkpoint.path;
  const std::string kept = "; " + Quoted(path) + " keeps the model of update " +
                           NumberText(error.status.updates_saved) +
                           ", and --resume goes on from there";
  CUMATRIX_THROW << "training diverged by update " << error.status.updates_done
                 << ": the largest weight is " << error.largest_weight << ", and --max-weight is "
                 << options.max_weight << ". Lower --learn-rate from " << error.status.learn_rate
                 << (is_unscaled ? ", or start again with --standardize" : "")
                 << (path.empty() ? "" : kept);
}

RbmFit Train(RbmFitData data, const RbmFitOptions& options) {
  Progress progress;
  size_t reports_seen = 0;
  const auto show = [&](const RbmFitStatus& status, const Rbm& model) {
    if (reports_seen == 0) {
      LogStart(status, model, options.checkpoint);
    } else if (status.reports.size() > reports_seen) {
      LogEpoch(status);
    }
    reports_seen = status.reports.size();
    progress.Update([&] {
      return "update " + NumberText(status.updates_done) + " of " + NumberText(status.num_updates);
    });
    return true;
  };
  try {
    return FitRbm(std::move(data), options, show);
  } catch (const RbmDivergedError& error) {
    ThrowDiverged(error, options);
  } catch (const CheckpointError& error) {
    const std::string& path = options.checkpoint.path;
    if (error.fault != CheckpointError::kUnreadable) ThrowWithAdvice(error, path);
    CUMATRIX_THROW << "the checkpoint " << Quoted(path)
                   << " is from a run with other layers, --batch-size, --method or --temperatures, "
                   << "or is damaged: " << error.evidence
                   << ". To start again, pass --resume=false";
  }
}

void Pronounce(const RbmFitStatus& status, const RbmVerdict& verdict, const RbmPlan& plan) {
  const std::string& checkpoint = plan.fit.checkpoint.path;
  Message scores;
  scores << "its " << (status.num_held_out_rows > 0 ? "held-out " : "")
         << "log-likelihood is about " << static_cast<float>(verdict.log_likelihood)
         << ", and that of independent units is "
         << static_cast<float>(verdict.independent_log_likelihood);
  if (plan.require_gain && !verdict.beats_independent_units) {
    CUMATRIX_THROW << "the model is no better than independent units: " << scores.Text()
                   << ". The columns may be independent. If not, check the kind of units, or try "
                      "more rows, more --epochs or another --learn-rate. To keep it anyway, pass "
                      "--require-gain=false"
                   << (checkpoint.empty()
                           ? ""
                           : ". A run with other options needs --resume=false, since " +
                                 Quoted(checkpoint) + " keeps this one");
  }
  KALDI_LOG << "Keeping the model of epoch " << verdict.epoch << ": " << scores.Text();
}

Json JsonOf(const RbmFit& fit, const RbmVerdict& verdict) {
  const RbmFitStatus& status = fit.status;
  const RbmReport& last = status.reports.back();
  return Json::Object({{"rows", status.num_rows},
                       {"held_out_rows", status.num_held_out_rows},
                       {"epochs", status.num_epochs},
                       {"updates", status.num_updates},
                       {"device", SelectedDevice()},
                       {"visible_type", std::string(RbmUnitsFullName(fit.model.VisibleUnits()))},
                       {"hidden_type", std::string(RbmUnitsFullName(fit.model.HiddenUnits()))},
                       {"modes", status.num_modes},
                       {"kept_epoch", verdict.epoch},
                       {"held_out_log_likelihood",
                        status.num_held_out_rows > 0 ? Json(verdict.log_likelihood) : Json()},
                       {"independent_log_likelihood", verdict.independent_log_likelihood},
                       {"reconstruction_error", last.reconstruction_error},
                       {"held_out_reconstruction_error", last.held_out_reconstruction_error},
                       {"pseudo_log_likelihood", last.pseudo_log_likelihood},
                       {"held_out_pseudo_log_likelihood", last.held_out_pseudo_log_likelihood},
                       {"free_energy_gap", last.free_energy_gap},
                       {"seed", status.seed}});
}

int MainOfRank(const Communicator& ranks, int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  RbmPlan plan;
  plan.fit.ranks = ranks;
  plan.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HaveArguments(ranks, options, 2)) return 1;
  plan.Settle(options, options.GetArg(2));
  Output model_file, curve_file;
  const bool writes = ranks.Rank() == 0;
  if (writes) OpenForModel(options.GetArg(2), plan.binary, &model_file);
  if (writes && !plan.curve.empty()) curve_file.OpenOrThrow(plan.curve, false, false);

  plan.tool.SelectDevice(ranks);
  RbmFitData data = plan.ReadInputs(options.GetArg(1));
  const RbmFit fit = Train(std::move(data), plan.fit);
  if (!writes) return 0;
  const RbmVerdict verdict = fit.status.verdict.value();
  Pronounce(fit.status, verdict, plan);
  if (const std::string fault = WhyNotSampled(fit.model); !fault.empty())
    KALDI_WARN << "the model cannot be sampled: " << fault;

  fit.model.Write(model_file.Stream(), plan.binary);
  model_file.Close();
  if (curve_file.IsOpen()) {
    WriteRbmCurves(curve_file.Stream(), fit.status.reports);
    curve_file.Close();
  }
  std::error_code ignored;
  if (!options.WasSet("checkpoint")) std::filesystem::remove(plan.fit.checkpoint.path, ignored);
  if (plan.json) Print(JsonOf(fit, verdict).Text() + '\n');
  return 0;
}

}  // namespace

int Main(int argc, char** argv) { return OnEachRank(MainOfRank, argc, argv); }

}  // namespace kaldi::tool
