// The distributions with parameters, on the GPU and on one core.
#include "bench/samples.h"

namespace kaldi::bench {
namespace {

constexpr int32 kCpuSamples = 1 << 22;
constexpr Spread kOnes{Spread::kConstant, 1}, kFractions{Spread::kUniform, 0, 1};

void AddSamples(const std::string& work, Spread first, Spread second, void (*draw)(SampleData&),
                int32 cols = kSampleCols) {
  for (const RandEngine engine : {RandEngine::kTausworthe, RandEngine::kPhilox}) {
    for (const bool on_gpu : {true, false}) {
      const std::string group = on_gpu ? "gpu samples/" : "cpu samples/";
      AddCase(group + work + "/" + RandEngineName(engine), on_gpu ? 5 : 1, [=] {
        if (on_gpu != CuDevice::Instantiate().Enabled())
          CuDevice::Instantiate().SelectGpuId(on_gpu ? "yes" : "no");
        SetNumCpuThreads(1);
        const int32 rows = (on_gpu ? kGpuSamples : kCpuSamples) / cols;
        return [draw, data = std::make_shared<SampleData>(rows, cols, first, second, engine)] {
          draw(*data);
        };
      });
    }
  }
}

[[maybe_unused]] const bool kSamplesAreRegistered = [] {
  for (const BinomialCase& one : kBinomialCases) {
    AddSamples(one.name, one.n, one.p,
               [](SampleData& d) { d.rand.RandBinomial(&d.target, d.first, d.second); });
  }
  const auto poisson = [](SampleData& d) { d.rand.RandPoisson(&d.target, d.first); };
  AddSamples("Poisson 4", {Spread::kConstant, 4}, kOnes, poisson);
  AddSamples("Poisson 100", {Spread::kConstant, 100}, kOnes, poisson);
  AddSamples("Poisson mixed", {Spread::kPowersOfTen, -1, 4}, kOnes, poisson);
  const auto gamma = [](SampleData& d) { d.rand.RandGamma(&d.target, d.first); };
  AddSamples("gamma 0.5", {Spread::kConstant, 0.5F}, kOnes, gamma);
  AddSamples("gamma 3", {Spread::kConstant, 3}, kOnes, gamma);
  AddSamples("gamma mixed", {Spread::kPowersOfTen, -1, 2}, kOnes, gamma);
  for (const int32 cols : {16, 1024, 32768}) {
    AddSamples(
        "categorical of " + std::to_string(cols), kFractions, kOnes,
        [](SampleData& d) { d.rand.RandCategorical(&d.picks, d.first); }, cols);
  }

  AddSamples("exponential", kOnes, kOnes, [](SampleData& d) { d.rand.RandExponential(&d.target); });
  AddSamples("log-normal", kOnes, kOnes, [](SampleData& d) { d.rand.RandLogNormal(&d.target); });
  AddSamples("Laplace", kOnes, kOnes, [](SampleData& d) { d.rand.RandLaplace(&d.target); });
  AddSamples("Weibull", kOnes, kOnes, [](SampleData& d) { d.rand.RandWeibull(&d.target, 2); });
  AddSamples("Student's t", kOnes, kOnes, [](SampleData& d) { d.rand.RandStudentT(&d.target, 5); });
  AddSamples("negative binomial", kOnes, kOnes,
             [](SampleData& d) { d.rand.RandNegativeBinomial(&d.target, 5, 0.5); });
  AddSamples("hypergeometric", kOnes, kOnes,
             [](SampleData& d) { d.rand.RandHypergeometric(&d.target, 2000, 3000, 800); });
  AddSamples("dropout", kOnes, kOnes,
             [](SampleData& d) { d.rand.RandDropoutMask(&d.target, 0.1); });
  AddSamples("integer", kOnes, kOnes,
             [](SampleData& d) { d.rand.RandInteger(&d.target, 1, 1000); });
  AddSamples("beta", kOnes, kOnes, [](SampleData& d) { d.rand.RandBeta(&d.target, 2, 5); });
  AddSamples("truncated normal", kOnes, kOnes,
             [](SampleData& d) { d.rand.RandTruncatedNormal(&d.target, 0, 1, -2, 2); });
  for (const int32 cols : {16, 1024}) {
    AddSamples(
        "multinomial of " + std::to_string(cols), kFractions, kOnes,
        [](SampleData& d) { d.rand.RandMultinomial(&d.target, 1000, d.first); }, cols);
  }
  AddSamples(
      "permutation", kOnes, kOnes, [](SampleData& d) { d.rand.RandPermutation(&d.target); },
      kCpuSamples);
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
