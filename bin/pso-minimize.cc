#include <atomic>
#include <cmath>
#include <csignal>
#include <ctime>

#include "base/interruption.h"
#include "bin/support/checkpoints.h"
#include "bin/support/device.h"
#include "bin/support/ranks.h"
#include "bin/support/swarm-command.h"
#include "bin/support/swarm-plan.h"
#include "bin/support/swarm-variables.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/streams/output.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Minimises a formula, a program of yours or a built-in function, within bounds and\n"
    "constraints. Under mpirun the ranks share the work, and the result is the same.\n"
    "\n"
    "Usage: pso-minimize [options]\n"
    "  e.g. pso-minimize --formula='(a - 1)^2 + abs(a * b - 3)' --variables=a=-5:5,b=0:9 --json\n";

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

/// A million would otherwise be printed as 1e+06, which a program may not read as an integer.
bool IsPrintedWhole(double x, bool is_integer) { return is_integer && std::abs(x) < 0x1p63; }

template <class Real>
std::string CoordinateText(Real x, bool is_integer) {
  return IsPrintedWhole(x, is_integer) ? NumberText(static_cast<int64>(x)) : NumberText(x);
}

template <class Real>
std::string LineOf(const VectorBase<Real>& point, const std::vector<bool>& is_integer) {
  std::string line;
  for (int32 i = 0; i < point.Dim(); ++i)
    (line += CoordinateText(point(i), is_integer[i])) += i + 1 < point.Dim() ? ' ' : '\n';
  return line;
}

/// Opens its file at once, so that a bad name fails before any work. With no name, or on a rank
/// other than 0, it does nothing.
class LateOutput {
 public:
  LateOutput(const Communicator& ranks, const std::string& name) {
    if (ranks.Rank() == 0 && !name.empty()) output_.OpenOrThrow(name, false, false);
  }
  ~LateOutput() noexcept { output_.Drop(); }  // NOLINT(bugprone-exception-escape)

  template <class Search>
  void Write(const Search& search, void (Search::*write)(std::ostream&) const) {
    if (!output_.IsOpen()) return;
    (search.*write)(output_.Stream());
    output_.Close();
  }

 private:
  Output output_;
};

template <class Real>
class ToolSearch {
 public:
  explicit ToolSearch(const SwarmPlan& plan)
      : plan_(plan),
        problem_(Problem()),
        search_(WithData(DataColumns(plan.data, plan.files.read, plan.formula, plan.constraints)),
                plan.search) {
    if (!plan.plot.empty()) search_.CheckHasFit();
  }

  const Minimizer<Real>& State() const { return search_; }

  /// Returns why it failed, or nothing. A failure before the search starts is thrown, so that no
  /// value of a doubtful checkpoint is reported.
  std::string Run() {
    LogStart();
    CatchInterruptions();
    timer_.Reset();
    bool has_started = false;
    const auto goes_on = [&](const Minimizer<Real>& /*search*/) {
      ShowProgress();
      return !std::exchange(has_started, true) || !was_interrupted;
    };
    std::string failure;
    try {
      try {
        stop_ = SwarmStopName(RunAsOne(goes_on));
      } catch (const Abandoned&) {
        if (!has_started)
          CUMATRIX_THROW
              << "the command was stopped before it had confirmed the checkpoint's values";
        if (!was_interrupted) stop_ = SwarmStopName(SwarmStop::kTime);
        if (!search_.HasResult())
          CUMATRIX_THROW << "no finite value found before the command was stopped";
      }
      if (was_interrupted && (stop_ == "error" || stop_ == SwarmStopName(SwarmStop::kNotYet)))
        CUMATRIX_THROW << "the run was interrupted";
      search_.CheckIsSolved();
    } catch (const KaldiFatalError& error) {
      if (!has_started) throw;
      if (was_interrupted) stop_ = "interrupt";
      failure = error.what();
    }
    progress_.reset();
    programs_.reset();
    return failure;
  }

  void Report() const {
    const MinimizeResult<Real> result = search_.Result();
    Print(plan_.json ? JsonOf(result).Text() + '\n' : TextOf(result));
    if (result.feasible && !result.converged && stop_ == SwarmStopName(SwarmStop::kEvaluations) &&
        result.method != MinimizeMethod::kSwarm)
      KALDI_WARN << "the search had not converged, so more --evaluations may find a lower value";
  }

 private:
  /// If one rank gets a signal or gives up on its command, all do.
  SwarmStop RunAsOne(const typename Minimizer<Real>::Observer& goes_on) {
    SwarmStop stop = SwarmStop::kNotYet;
    bool has_given_up = false;
    std::exception_ptr failure;
    try {
      stop = search_.Run(goes_on);
    } catch (const Abandoned&) {
      has_given_up = true;
    } catch (...) {
      failure = std::current_exception();
    }
    if (comm::Any(plan_.search.ranks, was_interrupted)) was_interrupted = true;
    if (comm::Any(plan_.search.ranks, has_given_up)) throw Abandoned();
    if (failure) std::rethrow_exception(failure);
    return stop;
  }

  MinimizeProblem<Real> Problem() {
    MinimizeProblem<Real> problem = plan_.Problem<Real>();
    is_integer_.resize(problem.lower.Dim());
    for (const int32 i : problem.integers) is_integer_[i] = true;
    if (plan_.command.empty()) return problem;
    programs_.emplace(plan_.command, plan_.command_mode, plan_.workers, [this] {
      ShowProgress();
      ThrowIfInterrupted();
      if (was_interrupted || timer_.Elapsed() >= plan_.search.limits.seconds) throw Abandoned();
    });
    problem.answers = [this](const MatrixBase<Real>& points, Matrix<double>* answers) {
      std::vector<std::string> lines(points.NumRows());
      for (int32 r = 0; r < points.NumRows(); ++r) lines[r] = LineOf(points.Row(r), is_integer_);
      programs_->Exchange(lines, answers);
    };
    return problem;
  }

  MinimizeProblem<Real> WithData(const DataColumns& columns) const {
    MinimizeProblem<Real> problem = problem_;
    problem.data = columns.Named();
    return problem;
  }

  void LogStart() const {
    if (!search_.IsResumed()) return WarnIfAskedToResume(plan_.search.checkpoint);
    KALDI_LOG << "Resuming from " << Quoted(plan_.search.checkpoint.path) << ", after "
              << Counted(search_.NumIterations(), "iteration");
  }

  void ShowProgress() {
    progress_->Update([&] {
      return Counted(search_.NumEvaluations(), "evaluation") + ", best " +
             NumberText(search_.BestValue());
    });
  }

  std::string TextOf(const MinimizeResult<Real>& result) const {
    const auto word = [](bool holds) { return holds ? "yes" : "no"; };
    std::string text = "best value: " + NumberText(result.best_value) +
                       "\nbest position: " + LineOf(result.best_position, is_integer_);
    for (int32 i = 0; i < std::ssize(problem_.variables); ++i) {
      text += "  " + problem_.variables[i] + " = " +
              CoordinateText(result.best_position(i), is_integer_[i]) + '\n';
    }
    return text + "iterations: " + NumberText(result.iterations) +
           "\nevaluations: " + NumberText(result.evaluations) + "\nstopped by: " + stop_ +
           "\nmethod: " + MinimizeMethodName(result.method) +
           "\nfeasible: " + word(result.feasible) + "\nconverged: " + word(result.converged) +
           "\nagreeing starts: " + NumberText(result.agreeing_starts) + " of " +
           NumberText(result.starts) + '\n';
  }

  Json JsonOf(const MinimizeResult<Real>& result) const {
    std::vector<Json> position;
    for (int32 i = 0; i < result.best_position.Dim(); ++i) {
      const Real x = result.best_position(i);
      position.push_back(IsPrintedWhole(x, is_integer_[i]) ? Json(static_cast<int64>(x)) : Json(x));
    }
    return Json::Object({{"best_value", result.best_value},
                         {"best_position", position},
                         {"iterations", result.iterations},
                         {"evaluations", result.evaluations},
                         {"seconds", search_.Seconds()},
                         {"device", SelectedDevice()},
                         {"stopped_by", stop_},
                         {"swarm_values", result.swarm_values},
                         {"method", MinimizeMethodName(result.method)},
                         {"feasible", result.feasible},
                         {"violation", result.violation},
                         {"converged", result.converged},
                         {"starts", result.starts},
                         {"agreeing_starts", result.agreeing_starts},
                         {"seed", result.seed}});
  }

  const SwarmPlan& plan_;
  std::optional<AnsweringPrograms> programs_;
  std::vector<bool> is_integer_;
  const MinimizeProblem<Real> problem_;
  Minimizer<Real> search_;
  std::string stop_ = "error";
  Timer timer_;
  std::optional<Progress> progress_{std::in_place};
};

template <class Real>
void Solve(const SwarmPlan& plan) {
  using Search = Minimizer<Real>;
  const Communicator& ranks = plan.search.ranks;
  LateOutput history(ranks, plan.history), curve(ranks, plan.curve), plot(ranks, plan.plot);
  SelectGpuByLocalRank(ranks, plan.use_gpu);
  ToolSearch<Real> run(plan);
  const std::string failure = run.Run();
  const Search& search = run.State();
  if (search.HasResult()) {
    run.Report();
    const bool is_plot = Extension(plan.history).format == "svg";
    history.Write(search, is_plot ? &Search::WriteCurve : &Search::WriteHistory);
    curve.Write(search, &Search::WriteCurve);
    plot.Write(search, &Search::WriteFit);
  }
  if (!failure.empty()) CUMATRIX_THROW << failure;
}

int MainOfRank(const Communicator& ranks, int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  SwarmPlan plan;
  plan.Register(&options);
  ReadWithRepeatable(&options, argc, argv);
  if (!HaveArguments(ranks, options, 0)) return 1;
  if (argc == 1) {
    options.PrintUsage();
    return 1;
  }
  plan.Settle(options, ranks);
  try {
    plan.use_double ? Solve<double>(plan) : Solve<float>(plan);
  } catch (const CheckpointError& error) {
    ThrowWithAdvice(error, plan.search.checkpoint.path);
  }
  return 0;
}

}  // namespace

int Main(int argc, char** argv) { return OnEachRank(MainOfRank, argc, argv); }

}  // namespace kaldi::tool
