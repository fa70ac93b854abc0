// The fills on one core, beside the standard library's.
#include <memory>
#include <random>

#include "bench/cases.h"

namespace kaldi::bench {
namespace {

constexpr int32 kElements = 1 << 24;

template <class Real>
struct Data {
  explicit Data(RandEngine engine) : rand(1, engine) {
    SetNumCpuThreads(1);
    rand.RandUniform(&probs);
  }

  Vector<Real> probs{kElements}, target{kElements};
  CuRand<Real> rand;
  std::mt19937 twister{1};
};

template <class Real, class Ours, class Standard>
void AddWork(const std::string& work, Ours ours, Standard standard) {
  for (const RandEngine engine : {RandEngine::kTausworthe, RandEngine::kPhilox}) {
    AddCase("cpu/" + work + "/" + RandEngineName(engine), 1,
            [=] { return [ours, data = std::make_shared<Data<Real>>(engine)] { ours(*data); }; });
  }
  AddCase("cpu/" + work + "/std::mt19937", 1, [=] {
    return [draw = standard, data = std::make_shared<Data<Real>>(RandEngine::kPhilox)]() mutable {
      Real* target = data->target.Data();
      const Real* probs = data->probs.Data();
      for (int32 i = 0; i < kElements; ++i) target[i] = draw(data->twister, probs[i]);
      benchmark::ClobberMemory();
    };
  });
}

template <class Distribution>
auto Ignoring(Distribution distribution) {
  return [=](std::mt19937& twister, auto /*probability*/) mutable { return distribution(twister); };
}

template <class Real>
void AddPrecision(const std::string& type) {
  AddWork<Real>(
      "uniform " + type, [](Data<Real>& data) { data.rand.RandUniform(&data.target); },
      Ignoring(std::uniform_real_distribution<Real>()));
  AddWork<Real>(
      "normal " + type, [](Data<Real>& data) { data.rand.RandGaussian(&data.target); },
      Ignoring(std::normal_distribution<Real>()));
}

[[maybe_unused]] const bool kRegistered = [] {
  AddPrecision<float>("float");
  AddPrecision<double>("double");
  AddWork<float>(
      "binarize float",
      [](Data<float>& data) { data.rand.BinarizeProbs(data.probs, &data.target); },
      [](std::mt19937& twister, float p) {
        return std::bernoulli_distribution(p)(twister) ? 1.0F : 0.0F;
      });
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
