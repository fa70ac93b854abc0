#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>

#include "bin/support/checkpoints.h"
#include "bin/support/device.h"
#include "bin/support/swarm-command.h"
#include "bin/support/swarm-plan.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/streams/output.h"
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
std::string LineOf(const VectorBase<Real>& point) {
  std::string line;
  for (int32 i = 0; i < point.Dim(); ++i) {
    AppendNumber(point(i), &line);
    line += i + 1 < point.Dim() ? ' ' : '\n';
  }
  return line;
}

/// Opens its file at once, so that a bad name fails before any work. With no name it does nothing.
class HistoryFile {
 public:
  /// It is a plot if `is_plot` or if the name ends in ".svg", and otherwise CSV.
  HistoryFile(const std::string& name, bool is_plot)
      : is_plot_(is_plot || Extension(name).format == "svg") {
    if (!name.empty()) output_.OpenOrThrow(name, false, false);
  }
  ~HistoryFile() noexcept { output_.Drop(); }  // NOLINT(bugprone-exception-escape)

  template <class Real>
  void Write(const Swarm<Real>& swarm) {
    if (!output_.IsOpen() || swarm.NumEvaluations() == 0) return;
    is_plot_ ? WriteSwarmCurve(output_.Stream(), swarm)
             : WriteSwarmHistory(output_.Stream(), swarm);
    output_.Close();
  }

 private:
  bool is_plot_;
  Output output_;
};

template <class Real>
class ToolSearch {
 public:
  explicit ToolSearch(const SwarmPlan& plan)
      : plan_(plan),
        search_(Problem(), plan.search),
        unfinished_bests_(plan.search.swarm.num_swarms, unfinished_.best_value) {}

  const Swarm<Real>& State() const { return search_.State(); }

  /// Returns why it failed, or nothing. A failure before the search starts is thrown, so that no
  /// value of a doubtful checkpoint is reported.
  std::string Run() {
    LogStart();
    CatchInterruptions();
    timer_.Reset();
    bool has_started = false;
    const auto goes_on = [&](const Swarm<Real>& /*swarm*/) {
      ShowProgress();
      return !std::exchange(has_started, true) || !was_interrupted;
    };
    std::string failure;
    try {
      stop_ = search_.Run(goes_on);
      State().Result();  // It throws if no value was finite.
    } catch (const Abandoned&) {
      if (!has_started)
        CUMATRIX_THROW << "the command was stopped before it had confirmed the checkpoint's values";
      stop_ = was_interrupted ? SwarmStop::kNotYet : SwarmStop::kTime;
      if (!std::isfinite(std::min(State().BestValue(), unfinished_.best_value)))
        failure = "no finite value found before the command was stopped";
    } catch (const KaldiFatalError& error) {
      if (!has_started) throw;
      failure = error.what();
    }
    progress_.reset();
    program_.reset();
    return failure.empty() && stop_ == SwarmStop::kNotYet ? "the run was interrupted" : failure;
  }

  /// Prints nothing unless a finite value was found.
  void Report(bool failed) const {
    const Swarm<Real>& swarm = State();
    SwarmResult<Real> result = unfinished_;
    if (swarm.BestValue() < result.best_value) result = swarm.Result();
    if (!std::isfinite(result.best_value)) return;
    const int64 evaluations = swarm.NumEvaluations() + unfinished_.evaluations;
    const std::vector<Real> position(result.best_position.Data(),
                                     result.best_position.Data() + result.best_position.Dim());
    const std::string stop = !failed           ? SwarmStopName(stop_)
                             : was_interrupted ? "interrupt"
                                               : "error";
    if (!plan_.json) {
      return Print("best value: " + NumberText(result.best_value) +
                   "\nbest position: " + LineOf(result.best_position) +
                   "iterations: " + NumberText(swarm.NumIterations()) +
                   "\nevaluations: " + NumberText(evaluations) + "\nstopped by: " + stop + '\n');
    }
    std::vector<Real> swarm_values = unfinished_bests_;
    for (int32 s = 0; s < swarm.Options().num_swarms; ++s)
      swarm_values[s] = std::min(swarm.BestValue(s), swarm_values[s]);
    Print(Json::Object({{"best_value", result.best_value},
                        {"best_position", position},
                        {"iterations", swarm.NumIterations()},
                        {"evaluations", evaluations},
                        {"seconds", search_.Seconds()},
                        {"device", SelectedDevice()},
                        {"stopped_by", stop},
                        {"swarm_values", swarm_values},
                        {"seed", plan_.seed}})
              .Text() +
          '\n');
  }

 private:
  SwarmProblem<Real> Problem() {
    SwarmProblem<Real> problem = plan_.Problem<Real>();
    if (problem.function) return problem;
    program_.emplace(plan_.command, plan_.command_mode, [this] {
      ShowProgress();
      if (was_interrupted || timer_.Elapsed() >= plan_.search.limits.seconds) throw Abandoned();
    });
    problem.objective = [this](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
      AskProgram(Matrix<Real>(points), values);
    };
    return problem;
  }

  void LogStart() const {
    if (!search_.IsResumed()) return WarnIfAskedToResume(plan_.search.checkpoint);
    KALDI_LOG << "Resuming from " << Quoted(plan_.search.checkpoint.path) << ", after "
              << Counted(State().NumIterations(), "iteration");
  }

  void ShowProgress() {
    progress_->Update([&] {
      return "iteration " + NumberText(State().NumIterations()) + ", best " +
             NumberText(State().BestValue());
    });
  }

  void AskProgram(const Matrix<Real>& points, CuVectorBase<Real>* values) {
    std::string lines;
    for (int32 r = 0; r < points.NumRows(); ++r) lines += LineOf(points.Row(r));
    const std::vector<double>& answers = program_->Answers();
    try {
      program_->Exchange(lines, points.NumRows());
    } catch (...) {
      for (const double answer : answers) {
        const auto row = static_cast<int32>(unfinished_.evaluations++);
        const auto value = static_cast<Real>(answer);
        if (!std::isfinite(value)) continue;
        Real& of_swarm = unfinished_bests_[row / plan_.search.swarm.num_particles];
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
  std::optional<AnsweringProgram> program_;
  SwarmSearch<Real> search_;
  /// The answers of an iteration that was cut short, which the swarm does not know of.
  SwarmResult<Real> unfinished_{std::numeric_limits<Real>::infinity(), {}, 0, 0, {}};
  std::vector<Real> unfinished_bests_;
  SwarmStop stop_ = SwarmStop::kNotYet;
  Timer timer_;
  std::optional<Progress> progress_{std::in_place};
};

template <class Real>
void Solve(const SwarmPlan& plan) {
  HistoryFile history(plan.history, false), curve(plan.curve, true);
  CuDevice::Instantiate().SelectGpuId(plan.use_gpu);
  ToolSearch<Real> search(plan);
  const std::string failure = search.Run();
  search.Report(!failure.empty());
  history.Write(search.State());
  curve.Write(search.State());
  if (!failure.empty()) CUMATRIX_THROW << failure;
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SwarmPlan plan;
  plan.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 0)) return 1;
  if (argc == 1) {
    options.PrintUsage();
    return 1;
  }
  plan.Settle(options);
  try {
    plan.use_double ? Solve<double>(plan) : Solve<float>(plan);
  } catch (const CheckpointError& error) {
    ThrowWithAdvice(error, plan.search.checkpoint.path);
  }
  return 0;
}

}  // namespace kaldi::tool
