#include "cudamatrix/rbm/rbm-fit.h"

#include "base/integer-math.h"
#include "base/number-text.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/comm/shared-checkpoint.h"
#include "cudamatrix/rbm/judge.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/seed-uses.h"
#include "cudamatrix/rbm/update.h"
#include "util/words.h"

namespace kaldi {

using namespace internal;
using namespace internal::rbm;

namespace internal::rbm {

constexpr int64 kMaxReports = 50, kUpdatesBetweenChecks = 1000;

class FitLoop {
 public:
  FitLoop(const FitPlan& plan, const RbmFitOptions& options)
      : options_(options),
        trainer_(plan.model, plan.means, plan.train, plan.ranks),
        reporter_(plan),
        judge_(plan, reporter_),
        checkpoint_(options.ranks, options.checkpoint, plan.settings),
        batches_(plan.Rows(), plan.train.batch_size, SeedFor(SeedUse::kOrder, plan.seed),
                 options.max_device_bytes) {
    batches_.KeepRows({trainer_.share_.First(), trainer_.share_.Count()});
    status_.seed = plan.seed;
    status_.num_rows = plan.num_rows;
    status_.num_held_out_rows = plan.held_out.NumRows();
    status_.num_epochs = plan.num_epochs;
    status_.learn_rate = plan.learn_rate;
    status_.is_resumed = checkpoint_.IsResumed();
    status_.is_streamed = batches_.IsStreamed() && plan.model.Weights().IsOnGpu();
    status_.num_updates = plan.NumUpdates();
    status_.num_modes = plan.modes.Count();
    if (plan.modes.Count() > 1) {
      batches_.DrawInProportion(plan.RowWeights(), plan.modes.Of(plan.Rows()),
                                plan.modes.OfBatch(plan.train.batch_size));
      trainer_.fence_ = std::make_shared<ModeFence>(plan.modes, trainer_.share_);
    } else if (plan.weights.Dim() > 0) {
      batches_.DrawInProportion(plan.RowWeights());
    }
  }

  RbmFit Run(const RbmFitObserver& observer) {
    const auto goes_on = [&] {
      return !comm::Any(options_.ranks, observer && !observer(status_, trainer_.Model()));
    };
    status_.is_resumed ? Load() : Start();
    const int64 per_epoch = batches_.BatchesPerEpoch();
    const int64 per_report = per_epoch * DivideRoundingUp(status_.num_epochs, kMaxReports);
    while (goes_on() && !status_.IsFinished()) {
      trainer_.Step(batches_.Batch(status_.updates_done), LearnRate());
      const int64 done = ++status_.updates_done;
      judge_.Follow(trainer_.Model(), done);
      const bool reports = done % per_report == 0 || status_.IsFinished();
      const bool saves = reports || checkpoint_.IsDue();
      if (saves || done % kUpdatesBetweenChecks == 0) CheckNotDiverged();
      if (reports)
        Report(static_cast<int32>(done / per_epoch),
               judge_.IsDue(status_.reports.back().epoch * per_epoch, done));
      if (saves) Save();
    }
    if (status_.updates_saved < status_.updates_done) {
      CheckNotDiverged();
      Save();
    }
    if (!status_.IsFinished()) return {trainer_.Model(), status_};
    Rbm kept = judge_.Conclude(trainer_.Model(), &status_.verdict.emplace());
    return {std::move(kept), status_};
  }

 private:
  void Start() {
    Report(0, true);
    Save();  // So that a bad name fails before any work.
  }

  void Load() {
    checkpoint_.File().Load(
        [&](std::istream& is, bool binary) {
          trainer_.Read(is, binary);
          judge_.Read(is, binary, trainer_.Model());
        },
        [&](std::istream& is, bool binary) { status_.reports = ReadReports(is, binary); });
    status_.updates_done = status_.updates_saved = trainer_.NumSteps();
    if (status_.updates_done > status_.num_updates) {
      CUMATRIX_THROW << "the checkpoint " << Quoted(options_.checkpoint.path) << " is already past "
                     << Counted(status_.num_epochs, "epoch");
    }
  }

  void Save() {
    checkpoint_.Save(
        [&](std::ostream& os, bool binary) {
          trainer_.Write(os, binary);
          judge_.Write(os, binary);
        },
        [&](std::ostream& os, bool binary) { WriteReports(os, binary, status_.reports); });
    if (!options_.checkpoint.path.empty()) status_.updates_saved = status_.updates_done;
  }

  void Report(int32 epoch, bool is_judged) {
    RbmReport& report = status_.reports.emplace_back(reporter_.ReportOn(trainer_.Model(), epoch));
    if (is_judged)
      judge_.Assess(trainer_.share_, trainer_.update_->ModelVisible(), &trainer_.model_, &report);
  }

  float LearnRate() const {
    const double done =
        static_cast<double>(status_.updates_done) / static_cast<double>(status_.num_updates);
    return static_cast<float>((1 - done) * status_.learn_rate + done * options_.final_learn_rate);
  }

  void CheckNotDiverged() const {
    if (!trainer_.HasDiverged(options_.max_weight)) return;
    const float largest = trainer_.Model().Weights().LargestAbsElem();
    Message message;
    message << "training diverged by update " << status_.updates_done << ": the largest weight is "
            << largest << ", and the limit is " << options_.max_weight
            << ". Lower the learning rate from " << status_.learn_rate;
    throw RbmDivergedError(message.Text(), status_, largest);
  }

  const RbmFitOptions& options_;
  RbmTrainer trainer_;
  const Reporter reporter_;
  Judge judge_;
  comm::SharedCheckpoint checkpoint_;
  RbmBatches batches_;
  RbmFitStatus status_;
};

}  // namespace internal::rbm

RbmFit FitRbm(RbmFitData data, const RbmFitOptions& options, const RbmFitObserver& observer) {
  return comm::Together(options.ranks, [&] {
    options.Check();
    const FitPlan plan(std::move(data), options);
    return FitLoop(plan, options).Run(observer);
  });
}

RbmFit FitRbm(const MatrixBase<float>& rows, const RbmFitOptions& options,
              const RbmFitObserver& observer) {
  return FitRbm(RbmFitData{Matrix<float>(rows)}, options, observer);
}

}  // namespace kaldi
