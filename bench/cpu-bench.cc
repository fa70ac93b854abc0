// The fills on one core.
#include <memory>

#include "bench/cases.h"

namespace kaldi::bench {
namespace {

template <class Real>
struct Data {
  explicit Data(RandEngine engine) : rand(1, engine) {
    SetNumCpuThreads(1);
    rand.RandUniform(&probs);
  }

  Vector<Real> probs{kCpuElements}, target{kCpuElements};
  CuRand<Real> rand;
};

template <class Real, class Fill>
void Add(const std::string& work, Fill fill) {
  for (const RandEngine engine : {RandEngine::kTausworthe, RandEngine::kPhilox}) {
    AddCase("cpu/" + work + "/" + RandEngineName(engine), 1,
            [=] { return [fill, data = std::make_shared<Data<Real>>(engine)] { fill(*data); }; });
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  const auto uniform = [](auto& data) { data.rand.RandUniform(&data.target); };
  const auto normal = [](auto& data) { data.rand.RandGaussian(&data.target); };
  Add<float>("uniform float", uniform);
  Add<float>("normal float", normal);
  Add<double>("uniform double", uniform);
  Add<double>("normal double", normal);
  Add<float>("binarize float",
             [](auto& data) { data.rand.BinarizeProbs(data.probs, &data.target); });
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
