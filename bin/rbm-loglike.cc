#include <iomanip>
#include <optional>
#include <sstream>

#include "bin/support/device.h"
#include "bin/support/rbm-files.h"
#include "util/json.h"
#include "util/progress.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Prints an RBM's log Z, and the mean log-likelihood of the rows of DATA, in nats.\n"
    "\n"
    "Usage: rbm-loglike [options] MODEL DATA\n"
    "  e.g. rand-matrix --dist=bernoulli --rows=200 --cols=16 bits.npy &&\n"
    "         rbm-train --hidden=8 bits.npy small.rbm && rbm-loglike small.rbm bits.npy\n";

/// Up to this, the sum takes less time than AIS.
constexpr int32 kMaxUnitsSummedByDefault = 22;

struct Result {
  std::string method;
  double log_z = 0, log_likelihood = 0;
  std::optional<LogZEstimate> estimate;

  std::string AsJson(int32 rows, uint64 seed) const {
    return Json::Object({{"method", method},
                         {"log_z", log_z},
                         {"log_likelihood", log_likelihood},
                         {"standard_error", estimate ? estimate->standard_error : 0.0},
                         {"effective_runs", estimate ? Json(estimate->effective_runs) : Json()},
                         {"rows", rows},
                         {"device", SelectedDevice()},
                         {"seed", seed}})
               .Text() +
           '\n';
  }

  std::string AsText(int32 rows) const {
    std::ostringstream text;
    text << std::fixed << std::setprecision(3) << "log Z: " << log_z;
    if (estimate) text << " +- " << estimate->standard_error;
    text << " (" << method << ")\nlog-likelihood: " << log_likelihood << " (the mean of "
         << Counted(rows, "row") << ")\n";
    return text.str();
  }
};

std::string MethodFor(const Rbm& model) {
  return model.IsBinary() && NumUnitsToEnumerate(model) > kMaxUnitsSummedByDefault ? "ais"
                                                                                   : "exact";
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  RbmToolOptions tool;
  AisOptions ais;
  std::string method = "auto", binarize = "sample";
  bool json = false;
  tool.Register(&options);
  options.Register("method", &method,
                   "exact, for a Bernoulli layer of up to 30 units; ais; reverse-ais; or auto");
  options.Register("runs", &ais.num_runs, "Independent runs of AIS");
  options.Register("temperatures", &ais.num_temperatures, "Steps in each run");
  options.Register("binarize", &binarize,
                   "sample: a value is 1 with that probability. threshold: if it is above 0.5");
  options.Register("json", &json, "Print one JSON object");
  options.Read(argc, argv);
  if (!HasArguments(options, 2)) return 1;
  CheckChoice("method", method, {"auto", "exact", "ais", "reverse-ais"});
  CheckChoice("binarize", binarize, {"sample", "threshold"});
  CheckAtLeast("runs", ais.num_runs, 2);
  CheckAtLeast("temperatures", ais.num_temperatures, 2);

  SettleSeed(options, &tool.seed);
  tool.SelectDevice();
  const Rbm model = ReadRbm(options.GetArg(1));
  Matrix<float> data = tool.ReadRowsFor(model, options.GetArg(2));
  if (model.VisibleUnits() == RbmUnits::kBernoulli) tool.Binarize(binarize, &data);

  Result result{method == "auto" ? MethodFor(model) : method, 0, 0, {}};
  {
    Progress progress;
    ais.progress = [&](double done) {
      progress.Update([&] { return "log Z: " + NumberText(static_cast<int32>(100 * done)) + '%'; });
    };
    if (result.method != "exact") {
      ais.seed = tool.SeedFor(RbmToolOptions::kAnnealing);
      result.estimate = (result.method == "ais" ? AisLogZ : ReverseAisLogZ)(model, data, ais);
    }
    result.log_z = result.estimate ? result.estimate->log_z : ExactLogZ(model, ais.progress);
  }
  result.log_likelihood = MeanLogLikelihood(model, result.log_z, data);
  if (!std::isfinite(result.log_likelihood))
    CUMATRIX_THROW << "the model's weights are too large: its energies overflow";
  if (result.estimate && result.estimate->effective_runs < 0.1 * ais.num_runs) {
    KALDI_WARN << "Only " << std::lround(result.estimate->effective_runs) << " of " << ais.num_runs
               << " runs count, so the error bar is unreliable. Raise --temperatures, and compare "
                  "ais with reverse-ais";
  }
  Print(json ? result.AsJson(data.NumRows(), tool.seed) : result.AsText(data.NumRows()));
  return 0;
}

}  // namespace kaldi::tool
