#include <map>

#include "bin/support/draws.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes a random matrix. One seed gives the same bytes on any CPU or GPU.\n"
    "\n"
    "Usage: rand-matrix [options] --rows=R --cols=C OUT\n"
    "  e.g. rand-matrix --dist=normal --rows=3 --cols=4 --binary=false -\n"
    "       rand-matrix --dist=bernoulli --p=0.1 --rows=100 --cols=40 ark:mask.ark\n";

struct Request {
  std::string dist = "uniform";
  std::string key = "rand";
  int32 rows = 0, cols = 0;
  double low = 0, high = 1, mean = 0, stddev = 1, p = 0.5;

  void Register(ParseOptions* options) {
    options->Register("dist", &dist, "uniform, normal or bernoulli");
    options->Register("rows", &rows, "Number of rows");
    options->Register("cols", &cols, "Number of columns");
    options->Register("key", &key, "The key of the entry, if OUT is a table");
    options->Register("low", &low, "uniform: values lie strictly above this");
    options->Register("high", &high, "uniform: values lie strictly below this");
    options->Register("mean", &mean, "normal: the mean");
    options->Register("stddev", &stddev, "normal: the standard deviation");
    options->Register("p", &p, "bernoulli: the chance of a 1");
  }

  void Check(const ParseOptions& options) const {
    CheckChoice("dist", dist, {"uniform", "normal", "bernoulli"});
    const std::map<std::string, std::string> parameters = {{"low", "uniform"},
                                                           {"high", "uniform"},
                                                           {"mean", "normal"},
                                                           {"stddev", "normal"},
                                                           {"p", "bernoulli"}};
    for (const auto& [name, owner] : parameters) {
      if (options.WasSet(name) && owner != dist) {
        CUMATRIX_THROW << "--" << name << " goes with --dist=" << owner << ", not --dist=" << dist;
      }
    }
    if (!options.WasSet("rows") || !options.WasSet("cols")) {
      CUMATRIX_THROW << "give the size with --rows=R --cols=C";
    }
    CheckMatrixSize("--rows and --cols", rows, cols);
    CheckNotNegative("stddev", stddev);
    if (!(p >= 0 && p <= 1)) CUMATRIX_THROW << "--p must be from 0 to 1, not " << p;
  }

  template <class Real>
  CuMatrix<Real> Draw() const {
    CuMatrix<Real> matrix(rows, cols, kUndefined);
    CuRand<Real> rand;
    if (dist == "uniform") {
      rand.RandUniform(&matrix, FiniteOption<Real>("low", low), FiniteOption<Real>("high", high));
    } else if (dist == "normal") {
      matrix.Set(FiniteOption<Real>("mean", mean));
      rand.AddGaussNoise(&matrix, FiniteOption<Real>("stddev", stddev));
    } else {
      matrix.Set(static_cast<Real>(p));
      matrix.BinarizeProbs();
    }
    return matrix;
  }
};

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage);
  DrawOptions draw;
  Request request;
  draw.Register(&options);
  request.Register(&options);
  options.Read(argc, argv);
  if (!HasArguments(options, 1)) return 1;
  request.Check(options);

  draw.SeedGenerator();
  ArrayWriter output(options.GetArg(1), draw.files.write);
  draw.SelectDevice();
  draw.files.use_double ? output.Write(request.key, SpanOf(request.Draw<double>()))
                        : output.Write(request.key, SpanOf(request.Draw<float>()));
  output.Close();
  return 0;
}

}  // namespace kaldi::tool
