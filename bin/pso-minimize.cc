#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>
#include <filesystem>

#include "bin/support/device.h"
#include "bin/support/swarm-command.h"
#include "bin/support/swarm-files.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Minimises a built-in function, or a program of yours, within bounds, with a particle swarm.\n"
    "\n"
    "Usage: pso-minimize [options]\n"
    "  e.g. pso-minimize --function=rastrigin --dim=10 --particles=100 --seed=1 --json\n";

std::atomic<bool> was_interrupted = false;

/// The first signal ends the run with its result, and one a second later ends it at once. A sooner
/// one may be the same again, since `timeout` signals both its child and the child's group.
void CatchInterruptions() {
  const auto note = [](int caught) {
    static std::atomic<int64> first_milliseconds = -1;
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    const int64 now = time.tv_sec * 1000 + time.tv_nsec / 1000000;
    was_interrupted = true;
    if (int64 first = -1;
        first_milliseconds.compare_exchange_strong(first, now) || now - first < 1000)
      return;
    std::signal(caught, SIG_DFL);
    std::raise(caught);
  };
  for (const int signal : {SIGINT, SIGTERM}) {
    if (std::signal(signal, note) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

/// Gives up on a command's answers.
struct Abandoned {};

template <class Real>
class Search {
 public:
  Search(const SwarmPlan& plan, bool takes_changes)
      : plan_(plan),
        takes_changes_(takes_changes),
        problem_(plan.Problem<Real>()),
        settings_(plan.SettingsOf(problem_)),
        unfinished_bests_(plan.swarm.num_swarms, unfinished_.best_value) {
    if (plan.resume && std::filesystem::exists(plan.checkpoint)) {
      swarm_ = LoadCheckpoint<Real>(plan.checkpoint, settings_, takes_changes);
      swarm_.SetLimits(plan.limits);
      KALDI_LOG << "Resuming from " << Quoted(plan.checkpoint) << ", after "
                << Counted(swarm_.NumIterations(), "iteration");
    } else {
      if (plan.resume && takes_changes)
        KALDI_WARN << "there is no checkpoint " << Quoted(plan.checkpoint) << " to resume";
      swarm_ = Swarm<Real>({problem_.lower, problem_.upper}, plan.swarm, plan.limits);
      swarm_.StartFrom(problem_.start);
    }
  }

  /// Returns why it failed, or nothing.
  std::string Run() {
    if (!plan_.function.empty()) {
      return Minimize(
          BuiltInObjective(ParseSwarmFunction(plan_.function), problem_.shift, problem_.rotation));
    }
    AnsweringProgram program(plan_.command, plan_.command_mode, [&] {
      ShowProgress();
      if (was_interrupted || timer_.Elapsed() >= plan_.limits.seconds) throw Abandoned();
    });
    return Minimize([&](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
      AskProgram(Matrix<Real>(points), &program, values);
    });
  }

  /// Prints nothing unless a finite value was found.
  void Report(bool failed) const {
    SwarmResult<Real> result = unfinished_;
    if (swarm_.BestValue() < result.best_value) result = swarm_.Result();
    if (!std::isfinite(result.best_value)) return;
    const int64 evaluations = swarm_.NumEvaluations() + unfinished_.evaluations;
    const std::vector<Real> position(result.best_position.Data(),
                                     result.best_position.Data() + result.best_position.Dim());
    const std::string stop = !failed           ? SwarmStopName(stop_)
                             : was_interrupted ? "interrupt"
                                               : "error";
    if (!plan_.json) {
      return Print("best value: " + NumberText(result.best_value) +
                   "\nbest position: " + LineOf(result.best_position) +
                   "iterations: " + NumberText(swarm_.NumIterations()) +
                   "\nevaluations: " + NumberText(evaluations) + "\nstopped by: " + stop + '\n');
    }
    std::vector<Real> swarm_values(plan_.swarm.num_swarms);
    for (int32 s = 0; s < plan_.swarm.num_swarms; ++s)
      swarm_values[s] = std::min(swarm_.BestValue(s), unfinished_bests_[s]);
    Print(Json::Object({{"best_value", result.best_value},
                        {"best_position", position},
                        {"iterations", swarm_.NumIterations()},
                        {"evaluations", evaluations},
                        {"seconds", seconds_},
                        {"device", SelectedDevice()},
                        {"stopped_by", stop},
                        {"swarm_values", swarm_values},
                        {"seed", plan_.swarm.seed}})
              .Text() +
          '\n');
  }

  void Save() {
    if (!plan_.checkpoint.empty()) SaveCheckpoint(plan_.checkpoint, swarm_, settings_);
    since_saved_.Reset();
  }

  void WriteHistory(HistoryFile* file) const {
    const int32 rows = plan_.swarm.NumRows();
    if (swarm_.NumEvaluations() > 0)
      file->Write(swarm_.History(), swarm_.NumEvaluations() / rows, rows, plan_.use_double);
  }

 private:
  static std::string LineOf(const VectorBase<Real>& point) {
    std::string line;
    for (int32 i = 0; i < point.Dim(); ++i) {
      AppendNumber(point(i), &line);
      line += i + 1 < point.Dim() ? ' ' : '\n';
    }
    return line;
  }

  /// The command's text may be as it was, and what it computes may not. If this throws, the
  /// checkpoint stays as it is, and none of its values is reported.
  void CheckCheckpoint(const SwarmObjective<Real>& objective) {
    try {
      const std::string doubt = swarm_.WhyStale(objective);
      if (doubt.empty()) return;
      if (!takes_changes_) {
        CUMATRIX_THROW << "the checkpoint " << Quoted(plan_.checkpoint)
                       << " is from another objective, or a noisy one: " << doubt
                       << ". Pass --resume to evaluate its points again and go on, or "
                          "--resume=false to start again";
      }
      KALDI_LOG << "Evaluating the checkpoint's points again, since " << doubt;
      swarm_.Rescore(objective);
    } catch (const Abandoned&) {
      CUMATRIX_THROW << "the command was stopped before it had confirmed the checkpoint's values";
    }
  }

  std::string Minimize(const SwarmObjective<Real>& objective) {
    CatchInterruptions();
    timer_.Reset();
    CheckCheckpoint(objective);
    Save();  // So that a bad name fails before any work.
    std::string failure;
    try {
      stop_ =
          swarm_.Minimize(objective, [&](const Swarm<Real>& /*swarm*/) { return GoesOn(); }).stop;
    } catch (const Abandoned&) {
      stop_ = was_interrupted ? SwarmStop::kNotYet : SwarmStop::kTime;
      if (!std::isfinite(std::min(swarm_.BestValue(), unfinished_.best_value)))
        failure = "no finite value found before the command was stopped";
    } catch (const KaldiFatalError& error) {
      failure = error.what();
    }
    seconds_ = timer_.Elapsed();
    progress_.reset();
    return failure.empty() && stop_ == SwarmStop::kNotYet ? "the run was interrupted" : failure;
  }

  bool GoesOn() {
    ShowProgress();
    if (since_saved_.Elapsed() >= plan_.checkpoint_seconds) Save();
    return !was_interrupted;
  }

  void ShowProgress() {
    progress_->Update([&] {
      return "iteration " + NumberText(swarm_.NumIterations()) + ", best " +
             NumberText(swarm_.BestValue());
    });
  }

  void AskProgram(const Matrix<Real>& points, AnsweringProgram* program,
                  CuVectorBase<Real>* values) {
    std::string lines;
    for (int32 r = 0; r < points.NumRows(); ++r) lines += LineOf(points.Row(r));
    const std::vector<double>& answers = program->Answers();
    try {
      program->Exchange(lines, points.NumRows());
    } catch (...) {
      for (const double answer : answers) {
        const auto row = static_cast<int32>(unfinished_.evaluations++);
        const auto value = static_cast<Real>(answer);
        if (!std::isfinite(value)) continue;
        Real& of_swarm = unfinished_bests_[row / plan_.swarm.num_particles];
        of_swarm = std::min(of_swarm, value);
        if (value >= unfinished_.best_value) continue;
        unfinished_.best_value = value;
        unfinished_.best_position = Vector<Real>(points.Row(row));
      }
      throw;
    }
    values->CopyFromVec(Vector<Real>(SubVector<double>(answers.data(), points.NumRows())));
  }

  const SwarmPlan& plan_;
  const bool takes_changes_;
  const SwarmProblem<Real> problem_;
  const std::vector<RunSetting> settings_;
  Swarm<Real> swarm_;
  /// The answers of an iteration that was cut short, which the swarm does not know of.
  SwarmResult<Real> unfinished_{std::numeric_limits<Real>::infinity(), {}, 0, 0, {}};
  std::vector<Real> unfinished_bests_;
  SwarmStop stop_ = SwarmStop::kNotYet;
  double seconds_ = 0;
  Timer timer_, since_saved_;
  std::optional<Progress> progress_{std::in_place};
};

template <class Real>
void Solve(const SwarmPlan& plan, bool takes_changes) {
  HistoryFile history(plan.history, false), curve(plan.curve, true);
  CuDevice::Instantiate().SelectGpuId(plan.use_gpu);
  Search<Real> search(plan, takes_changes);
  const std::string failure = search.Run();
  search.Report(!failure.empty());
  search.Save();
  search.WriteHistory(&history);
  search.WriteHistory(&curve);
  if (!failure.empty()) CUMATRIX_THROW << failure;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SwarmPlan plan;
  plan.Register(&options);
  options.Read(argc, argv);
  if (!HasArguments(options, 0)) return 1;
  if (argc == 1) {
    options.PrintUsage();
    return 1;
  }
  plan.Settle(options);
  const bool takes_changes = options.WasSet("resume");
  plan.use_double ? Solve<double>(plan, takes_changes) : Solve<float>(plan, takes_changes);
  return 0;
}

}  // namespace kaldi::tool
