#include "bin/support/draws.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Adds Gaussian noise to a matrix, or to each matrix of a table.\n"
    "One seed gives the same bytes on any CPU or GPU.\n"
    "\n"
    "Usage: add-gauss-noise [options] IN OUT\n"
    "  e.g. echo '[ 1 2 3 ]' | add-gauss-noise --stddev=0.1 --seed=7 --binary=false - -\n";

template <class Real>
void AddNoise(double stddev, Matrix<Real>* matrix) {
  CuMatrix<Real> noisy(*matrix);
  CuRand<Real>().AddGaussNoise(&noisy, FiniteOption<Real>("stddev", stddev));
  noisy.CopyToMat(matrix);
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  DrawOptions draw;
  double stddev = 1;
  draw.Register(&options);
  draw.files.RegisterReading(&options);
  options.Register("stddev", &stddev, "The standard deviation of the noise");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 2)) return 1;
  CheckNotNegative("stddev", stddev);

  DrawOnArrays(options, &draw, [&](const std::string& /*key*/, StoredArray* stored) {
    std::visit([&](auto& matrix) { AddNoise(stddev, &matrix); }, stored->values);
  });
  return 0;
}

}  // namespace kaldi::tool
