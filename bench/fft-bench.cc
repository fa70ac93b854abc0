// The FFTs on one core. This uses only Kaldi's API, so the same source measures Kaldi.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <string>
#include <vector>

#include "matrix/matrix-lib.h"

namespace kaldi::bench {
namespace {

/// prepare() returns transform(vector, forward). A call includes a copy of the input, since
/// repeated transforms of one vector would overflow. The row "least" has the best round.
template <class Real, class Prepare>
void AddFft(const std::string& name, int points, int length, Prepare prepare) {
  for (const bool forward : {true, false}) {
    const auto run = [=](benchmark::State& state) {
      auto transform = prepare();
      Vector<Real> input(length), x(length);
      input.SetRandn();
      transform(&x, forward);
      while (state.KeepRunning()) {
        std::copy_n(input.Data(), length, x.Data());
        transform(&x, forward);
      }
    };
    const std::string label = "fft/" + name + (sizeof(Real) == 4 ? " float " : " double ") +
                              std::to_string(points) + (forward ? "/forward" : "/inverse");
    const auto least = [](const std::vector<double>& times) {
      return *std::min_element(times.begin(), times.end());
    };
    benchmark::RegisterBenchmark(label.c_str(), run)
        ->Iterations(std::max(1, 50000 / points))
        ->Repetitions(25)
        ->ComputeStatistics("least", least)
        ->ReportAggregatesOnly()
        ->Unit(benchmark::kMicrosecond);
  }
}

template <class Real>
void AddFfts() {
  using V = Vector<Real>;
  for (const int n : {256, 512, 1024, 2048}) {
    AddFft<Real>("SplitRadixRealFft", n, n, [=] {
      return [fft = SplitRadixRealFft<Real>(n)](V* x, bool forward) mutable {
        fft.Compute(x->Data(), forward);
      };
    });
    AddFft<Real>("SplitRadixComplexFft", n, 2 * n, [=] {
      return [fft = SplitRadixComplexFft<Real>(n)](V* x, bool forward) mutable {
        fft.Compute(x->Data(), forward);
      };
    });
    AddFft<Real>("SplitRadixComplexFft, two arrays", n, 2 * n, [=] {
      return [n, fft = SplitRadixComplexFft<Real>(n)](V* x, bool forward) {
        fft.Compute(x->Data(), x->Data() + n, forward);
      };
    });
  }
  // 1,102 is 2 * 19 * 29, and 2,018 is twice a prime.
  for (const int n : {256, 400, 512, 1024, 1102, 1200, 2018, 2048}) {
    AddFft<Real>("RealFft", n, n, [] { return [](V* x, bool forward) { RealFft(x, forward); }; });
    AddFft<Real>("ComplexFft", n, 2 * n,
                 [] { return [](V* x, bool forward) { ComplexFft(x, forward); }; });
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  AddFfts<float>();
  AddFfts<double>();
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
