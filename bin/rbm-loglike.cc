#include <iomanip>
#include <sstream>

#include "bin/support/device.h"
#include "bin/support/ranks.h"
#include "bin/support/rbm-files.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Prints an RBM's log Z, and the mean log-likelihood of the rows of DATA, in nats. Under\n"
    "mpirun the ranks share the work, and the result is the same.\n"
    "\n"
    "Usage: rbm-loglike [options] MODEL DATA\n"
    "  e.g. yes 0,0,1,1 1,1,0,0 | head -100 | xargs -n1 >bits.csv &&\n"
    "         rbm-train --hidden=2 bits.csv small.rbm && rbm-loglike small.rbm bits.csv\n";

const char* MethodName(LogZMethod method) {
  return method == LogZMethod::kExact ? "exact"
         : method == LogZMethod::kAis ? "ais"
                                      : "reverse-ais";
}

std::string AsJson(const RbmLikelihood& result, int32 rows) {
  const std::optional<LogZEstimate>& estimate = result.estimate;
  return Json::Object({{"method", std::string(MethodName(result.method))},
                       {"log_z", result.log_z},
                       {"log_likelihood", result.log_likelihood},
                       {"standard_error", estimate ? estimate->standard_error : 0.0},
                       {"effective_runs", estimate ? Json(estimate->effective_runs) : Json()},
                       {"round_trips", result.round_trips ? Json(*result.round_trips) : Json()},
                       {"rows", rows},
                       {"device", SelectedDevice()},
                       {"seed", result.seed}})
             .Text() +
         '\n';
}

std::string AsText(const RbmLikelihood& result, int32 rows) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(3) << "log Z: " << result.log_z;
  if (result.estimate) text << " +- " << result.estimate->standard_error;
  text << " (" << MethodName(result.method) << ")\nlog-likelihood: " << result.log_likelihood
       << " (the mean of " << Counted(rows, "row") << ")\n";
  return text.str();
}

RbmLikelihood Measure(const Rbm& model, Matrix<float> data, const RbmLikelihoodOptions& options) {
  Progress progress;
  const auto show = [&](double done) {
    progress.Update([&] { return "log Z: " + NumberText(static_cast<int32>(100 * done)) + '%'; });
    return true;
  };
  try {
    return *MeasureRbmLikelihood(model, std::move(data), options, show);
  } catch (const RbmUnsureError& error) {
    CUMATRIX_THROW << error.what() << ", with --temperatures or --runs";
  }
}

int MainOfRank(const Communicator& ranks, int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  RbmToolOptions tool;
  RbmLikelihoodOptions measuring;
  std::string method = "auto", binarize = "sample";
  RowWeighting weighting;
  int32 temperatures = AisOptions().num_temperatures;
  bool json = false;
  tool.Register(&options);
  options.Register("method", &method,
                   "exact, for a small layer or two Gaussian ones; ais; reverse-ais; or auto");
  options.Register("runs", &measuring.num_runs, "Independent runs of AIS");
  options.Register("temperatures", &temperatures,
                   "Steps in each run. By default they are raised if the evidence calls for it");
  weighting.Register(&options, "DATA");
  options.Register("binarize", &binarize,
                   "sample: a value is 1 with that probability. threshold: if it is above 0.5");
  options.Register("json", &json, "Print one JSON object");
  ReadWithRepeatable(&options, argc, argv);
  if (!HaveArguments(ranks, options, 2)) return 1;
  CheckChoice("method", method, {"auto", "exact", "ais", "reverse-ais"});
  for (const LogZMethod named : {LogZMethod::kExact, LogZMethod::kAis, LogZMethod::kReverseAis}) {
    if (method == MethodName(named)) measuring.method = named;
  }
  measuring.binarizing = BinarizingNamed(binarize, {"sample", "threshold"});
  CheckAtLeast("runs", measuring.num_runs, 2);
  CheckAtLeast("temperatures", temperatures, 2);
  if (options.WasSet("temperatures")) measuring.num_temperatures = temperatures;
  weighting.Check(options);

  measuring.ranks = ranks;
  SettleSeed(ranks, options, &tool.seed);
  measuring.seed = tool.seed;
  tool.SelectDevice(ranks);
  const Rbm model = ReadRbm(options.GetArg(1));
  Names names;
  Matrix<float> data = tool.reading.ReadFor(model, options.GetArg(2), &names);
  measuring.weights = weighting.WeightsOf(data);
  const int32 rows = data.NumRows();
  const RbmLikelihood result = Measure(model, std::move(data), measuring);
  if (result.estimate && result.round_trips) {
    KALDI_LOG << std::lround(result.estimate->effective_runs) << " of " << measuring.num_runs
              << " runs count, and " << std::lround(100 * *result.round_trips)
              << "% of the round trips succeed";
  }
  Print(json ? AsJson(result, rows) : AsText(result, rows));
  return 0;
}

}  // namespace

int Main(int argc, char** argv) { return OnEachRank(MainOfRank, argc, argv); }

}  // namespace kaldi::tool
