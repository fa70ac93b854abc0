#include <algorithm>

#include "base/integer-math.h"
#include "bin/support/device.h"
#include "bin/support/rbm-plan.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Trains a restricted Boltzmann machine on the rows of DATA. If a run is stopped, the same\n"
    "command goes on from its checkpoint.\n"
    "\n"
    "Usage: rbm-train [options] DATA MODEL\n"
    "  e.g. rand-matrix --dist=bernoulli --rows=200 --cols=16 - | rbm-train --hidden=8 - "
    "small.rbm\n";

constexpr int64 kMaxReports = 50, kStepsBetweenChecks = 1000;

class Run {
 public:
  Run(const RbmPlan& plan, const RbmProblem& problem)
      : plan_(plan),
        trainer_(problem.model, problem.means, plan.train),
        reports_(problem.Rows(), problem.held_out, problem.model.VisibleUnits(), plan.tool),
        checkpoint_(plan.checkpoint, plan.SettingsOf(problem)),
        batches_(problem.Rows(), plan.train.batch_size, plan.tool.SeedFor(RbmToolOptions::kOrder),
                 plan.max_gpu_megabytes < 0
                     ? -1
                     : static_cast<int64>(std::min(plan.max_gpu_megabytes, 1e12) * 1e6)),
        steps_(int64{plan.epochs} * batches_.BatchesPerEpoch()) {}

  void Start(bool takes_changes) {
    if (batches_.IsStreamed() && CuDevice::Instantiate().Enabled())
      KALDI_LOG << "The data streams from the host";
    if (!plan_.resume || !checkpoint_.Exists()) {
      if (plan_.resume && takes_changes)
        KALDI_WARN << "there is no checkpoint " << Quoted(checkpoint_.Path()) << " to resume";
      reports_.Add(trainer_.Model(), 0);
      return Save();
    }
    checkpoint_.Load(takes_changes, &trainer_, &reports_);
    if (trainer_.NumSteps() > steps_) {
      CUMATRIX_THROW << "the checkpoint " << Quoted(checkpoint_.Path()) << " is already past "
                     << Counted(plan_.epochs, "epoch");
    }
    saved_steps_ = trainer_.NumSteps();
    KALDI_LOG << "Resuming from " << Quoted(checkpoint_.Path()) << ", after " << saved_steps_
              << " of " << steps_ << " updates";
  }

  void Finish() {
    const int64 per_epoch = batches_.BatchesPerEpoch();
    const int64 per_report = per_epoch * DivideRoundingUp(plan_.epochs, kMaxReports);
    Progress progress;
    for (int64 step = trainer_.NumSteps(); step < steps_;) {
      trainer_.Step(batches_.Batch(step), plan_.LearnRateAt(step, steps_));
      ++step;
      const bool reports = step % per_report == 0 || step == steps_;
      const bool saves = reports || since_saved_.Elapsed() >= plan_.checkpoint_seconds;
      if (saves || step % kStepsBetweenChecks == 0) CheckNotDiverged();
      if (reports) {
        const auto epoch = static_cast<int32>(step / per_epoch);
        KALDI_LOG << "Epoch " << epoch << " of " << plan_.epochs << ": "
                  << reports_.Add(trainer_.Model(), epoch);
      }
      if (saves) Save();
      progress.Update([&] { return "update " + NumberText(step) + " of " + NumberText(steps_); });
    }
  }

  const Rbm& Model() const { return trainer_.Model(); }
  const RbmReports& Reports() const { return reports_; }
  const RbmCheckpoint& Checkpoint() const { return checkpoint_; }
  int64 NumSteps() const { return steps_; }

 private:
  void Save() {
    checkpoint_.Save(trainer_, reports_);
    saved_steps_ = trainer_.NumSteps();
    since_saved_.Reset();
  }

  void CheckNotDiverged() const {
    if (!trainer_.HasDiverged(plan_.max_weight)) return;
    const std::string kept = "; " + Quoted(checkpoint_.Path()) + " keeps the model of update " +
                             NumberText(saved_steps_) + ", and --resume goes on from there";
    const bool is_unscaled = Model().VisibleUnits() == RbmUnits::kGaussian && !Model().HasScaling();
    CUMATRIX_THROW << "training diverged by update " << trainer_.NumSteps()
                   << ": the largest weight is " << Model().Weights().LargestAbsElem()
                   << ", and --max-weight is " << plan_.max_weight << ". Lower --learn-rate from "
                   << plan_.learn_rate << (is_unscaled ? ", or start again with --standardize" : "")
                   << (checkpoint_.Path().empty() ? "" : kept);
  }

  const RbmPlan& plan_;
  RbmTrainer trainer_;
  RbmReports reports_;
  const RbmCheckpoint checkpoint_;
  RbmBatches batches_;
  const int64 steps_;
  int64 saved_steps_ = 0;
  Timer since_saved_;
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  RbmPlan plan;
  plan.Register(&options);
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;
  plan.Settle(options, options.GetArg(2));
  Output model_file, curve_file;
  OpenForModel(options.GetArg(2), plan.binary, &model_file);
  if (!plan.curve.empty()) curve_file.OpenOrThrow(plan.curve, false, false);

  plan.tool.SelectDevice();
  const RbmProblem problem = plan.Prepare(options, options.GetArg(1));
  KALDI_LOG << "Training " << problem.model.NumVisible() << " x " << problem.model.NumHidden()
            << " units on " << Counted(problem.num_rows, "row") << ", with "
            << problem.held_out.NumRows() << " held out";
  Run run(plan, problem);
  run.Start(options.WasSet("resume"));
  run.Finish();
  if (const std::string fault = WhyImproper(run.Model()); !fault.empty())
    KALDI_WARN << "the model cannot be sampled: " << fault;

  run.Model().Write(model_file.Stream(), plan.binary);
  model_file.Close();
  if (curve_file.IsOpen()) {
    run.Reports().WriteSvg(curve_file.Stream());
    curve_file.Close();
  }
  if (!options.WasSet("checkpoint")) run.Checkpoint().Remove();
  if (plan.json) {
    std::vector<Json::Member> members = run.Reports().Latest();
    members.push_back({"seed", plan.tool.seed});
    members.insert(members.begin(), {{"rows", problem.num_rows},
                                     {"held_out_rows", problem.held_out.NumRows()},
                                     {"epochs", plan.epochs},
                                     {"updates", run.NumSteps()},
                                     {"device", SelectedDevice()}});
    Print(Json::Object(members).Text() + '\n');
  }
  return 0;
}

}  // namespace kaldi::tool
