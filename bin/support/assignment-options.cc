#include "bin/support/assignment-options.h"

#include <iomanip>

#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

std::string BoundText(double bound) { return (Message() << std::setprecision(9) << bound).Text(); }

std::string GapText(const MultiframeBounds& bounds) {
  return (Message() << std::setprecision(3) << 100 * bounds.Gap() << '%').Text();
}

std::string StopName(MultiframeStop stop) {
  return stop == MultiframeStop::kGap      ? "gap"
         : stop == MultiframeStop::kPasses ? "max-passes"
         : stop == MultiframeStop::kStall  ? "stall"
                                           : "time-limit";
}

}  // namespace

void SolverOptions::Register(ParseOptions* options) {
  options->Register("use-gpu", &use_gpu_, "yes, no, optional or wait; the output is the same");
  options->Register("method", &method_,
                    "block, or classic, which stores and rewrites all the triplets");
  options->Register("gap", &solver_.gap, "Stop at this (upper - lower) / |upper|");
  options->Register("max-passes", &solver_.max_passes,
                    "Stop after this many passes over the triplets");
  options->Register("time-limit", &solver_.time_limit, "Stop after about this many seconds");
  options->Register("double", &use_double, "Sweep in double precision. The bounds always are");
  options->Register("json", &json, "Print one JSON object");
}

void SolverOptions::Check() const {
  CheckChoice("method", method_, {"block", "classic"});
  CheckNotNegative("gap", solver_.gap);
  CheckNotNegative("time-limit", solver_.time_limit);
  CheckAtLeast("max-passes", solver_.max_passes, 2);
}

void SolverOptions::SelectDevice(const Communicator& ranks) const {
  SelectGpuByLocalRank(ranks, use_gpu_);
}

void SolverOptions::Run(const std::function<void(const MultiframeOptions&)>& solve) const {
  Progress progress;
  MultiframeOptions options = solver_;
  if (method_ == "classic") options.method = MultiframeMethod::kClassic;
  options.progress = [&](const MultiframeBounds& bounds) {
    std::string line = "pass " + NumberText(bounds.passes) + ": " + BoundText(bounds.lower_bound) +
                       " <= optimum <= " + BoundText(bounds.upper_bound) + ", gap " +
                       GapText(bounds);
    KALDI_VLOG(1) << line;
    progress.Update([&] { return line; });
  };
  solve(options);
}

std::string SolverOptions::Report(const MultiframeBounds& bounds, MultiframeStop stop,
                                  std::vector<Json::Member> more) const {
  if (!json) {
    return "lower bound: " + BoundText(bounds.lower_bound) +
           "\nupper bound: " + BoundText(bounds.upper_bound) + "\ngap: " + GapText(bounds) +
           " (stopped by " + (stop == MultiframeStop::kStall ? "a " : "--") + StopName(stop) +
           " after " + Counted(bounds.passes, "pass", "passes") + ")\n";
  }
  more.insert(more.begin(), {{"lower_bound", bounds.lower_bound},
                             {"upper_bound", bounds.upper_bound},
                             {"gap", bounds.Gap()},
                             {"passes", bounds.passes},
                             {"stopped_by", StopName(stop)}});
  return Json::Object(more).Text() + '\n';
}

}  // namespace kaldi::tool
