// The standard library's fills. This is built twice, with and without -march=native.
#include <memory>
#include <random>
#include <vector>

#include "bench/cases.h"

namespace kaldi::bench {
namespace {

template <class Real, class Draw>
void Add(const std::string& work, Draw draw) {
  AddCase("cpu/" + work + "/" CUMATRIX_PEER_NAME, 1, [=] {
    std::mt19937 twister(1);
    std::vector<Real> probs(kCpuElements), target(kCpuElements);
    for (Real& p : probs) p = std::uniform_real_distribution<Real>()(twister);
    return [=, next = draw]() mutable {
      for (int32 i = 0; i < kCpuElements; ++i) target[i] = next(twister, probs[i]);
      benchmark::DoNotOptimize(target.data());
    };
  });
}

template <class Distribution>
void AddDistribution(const std::string& work) {
  Add<typename Distribution::result_type>(
      work, [distribution = Distribution()](std::mt19937& twister, auto /*p*/) mutable {
        return distribution(twister);
      });
}

[[maybe_unused]] const bool kRegistered = [] {
  AddDistribution<std::uniform_real_distribution<float>>("uniform float");
  AddDistribution<std::normal_distribution<float>>("normal float");
  AddDistribution<std::uniform_real_distribution<double>>("uniform double");
  AddDistribution<std::normal_distribution<double>>("normal double");
  Add<float>("binarize float", [](std::mt19937& twister, float p) {
    return static_cast<float>(std::bernoulli_distribution(p)(twister));
  });
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
