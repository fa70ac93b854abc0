// The fills on the GPU beside the memory limits and cuRAND.
#include <cuda_runtime_api.h>
#include <curand.h>

#include <memory>

#include "bench/cases.h"
#include "bench/limits.h"

namespace kaldi::bench {
namespace {

constexpr int32 kSide = 1 << 14;
constexpr int32 kSmallSide = 1 << 8;

template <class Real>
struct Data {
  Data(int32 side, RandEngine engine)
      : source(side, side, kUndefined),
        target(side, side, kUndefined),
        line(side),
        rand(1, engine) {
    rand.RandUniform(&source);
    rand.RandUniform(&target);
    rand.RandUniform(&line);
  }

  size_t Elements() const { return static_cast<size_t>(target.NumRows()) * target.NumCols(); }
  size_t Bytes() const { return Elements() * sizeof(Real); }

  CuMatrix<Real> source, target;
  CuVector<Real> line;
  CuRand<Real> rand;
};

template <class Real, class Work>
void Add(const std::string& name, int32 side, const Work& work,
         RandEngine engine = RandEngine::kTausworthe) {
  const auto prepare = [=] {
    SelectGpu();
    return
        [call = work, data = std::make_shared<Data<Real>>(side, engine)]() mutable { call(*data); };
  };
  if (side == kSide) {
    AddCase("gpu/" + name, 10, prepare);
  } else {
    AddSmallCase("gpu/" + name, 1000, prepare);
  }
}

template <class Real, class Work>
void AddOurs(const std::string& name, int32 side, Work work) {
  for (const RandEngine engine : {RandEngine::kTausworthe, RandEngine::kPhilox}) {
    Add<Real>(name + "/" + RandEngineName(engine), side, work, engine);
  }
}

// Makes its generator at the first call, which is a warm-up.
template <class Real, class Generate>
void AddCurand(const std::string& name, int32 side, Generate generate) {
  const auto work = [=, held = std::shared_ptr<curandGenerator_st>()](Data<Real>& data) mutable {
    if (!held) {
      curandGenerator_t generator = nullptr;
      Check(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
      held.reset(generator, curandDestroyGenerator);
      Check(curandSetStream(generator, Stream()));
    }
    Check(generate(held.get(), data.target.Data(), data.Elements()));
  };
  Add<Real>(name + "/cuRAND", side, work);
}

template <class Real>
void AddStoreLimit(const std::string& name) {
  Add<Real>(name + "/limit", kSide,
            [](Data<Real>& data) { LaunchStore(data.target.Data(), data.Bytes(), Stream()); });
}

void AddCopyLimit(const std::string& name) {
  Add<float>(name + "/limit", kSide, [](Data<float>& data) {
    Check(cudaMemcpyAsync(data.target.Data(), data.source.Data(), data.Bytes(),
                          cudaMemcpyDeviceToDevice, Stream()));
  });
}

template <class Real, class Uniform, class Normal>
void AddFills(const std::string& suffix, int32 side, Uniform uniform, Normal normal) {
  AddOurs<Real>("uniform " + suffix, side, [](auto& data) { data.rand.RandUniform(&data.target); });
  AddOurs<Real>("normal " + suffix, side, [](auto& data) { data.rand.RandGaussian(&data.target); });
  AddCurand<Real>("uniform " + suffix, side, uniform);
  AddCurand<Real>("normal " + suffix, side, [=](curandGenerator_t generator, Real* out, size_t n) {
    return normal(generator, out, n, 0, 1);
  });
  for (const char* work : {"uniform ", "normal "}) {
    if (side == kSide) {
      AddStoreLimit<Real>(work + suffix);
    } else {
      Add<Real>(work + suffix + "/limit", side, [](auto& /*data*/) { LaunchEmpty(Stream()); });
    }
  }
}

void AddTransforms() {
  AddOurs<float>("binarize float", kSide,
                 [](auto& data) { data.rand.BinarizeProbs(data.source, &data.target); });
  AddOurs<float>("add noise float", kSide,
                 [](auto& data) { data.rand.AddGaussNoise(&data.target, 0.1F); });
  AddOurs<float>("sigmoid binarize float", kSide, [](auto& data) {
    data.rand.SigmoidBinarize(data.source, data.line, &data.target);
  });
  for (const char* work : {"binarize float", "add noise float", "sigmoid binarize float"}) {
    AddCopyLimit(work);
  }
  for (const int32 skipped : {4, 1}) {
    const std::string work = skipped == 4 ? "uniform aligned view" : "uniform unaligned view";
    AddOurs<float>(work, kSide, [=](auto& data) {
      auto view = data.target.ColRange(skipped, kSide - skipped);
      data.rand.RandUniform(&view);
    });
    // Rows that start inside a cache line slow any store, so the limit is Set on the same view.
    Add<float>(work + "/limit", kSide,
               [=](auto& data) { data.target.ColRange(skipped, kSide - skipped).Set(1.5F); });
  }
}

[[maybe_unused]] const bool kRegistered = [] {
  AddFills<float>("float", kSide, curandGenerateUniform, curandGenerateNormal);
  AddFills<double>("double", kSide, curandGenerateUniformDouble, curandGenerateNormalDouble);
  AddFills<float>("small", kSmallSide, curandGenerateUniform, curandGenerateNormal);
  AddTransforms();
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
