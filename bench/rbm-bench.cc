// The RBM's work. rbm_peer.py does the same.
#include <memory>

#include "base/thread-pool.h"
#include "bench/cases.h"
#include "cudamatrix/rbm/rbm-lib.h"

namespace kaldi::bench {
namespace {

constexpr int32 kPixels = 784, kBatch = 100;
const int32 kAllThreads = GetNumCpuThreads();  // Other benchmarks lower it.

struct Problem {
  Problem(int32 rows, int32 hidden, int32 visible = kPixels)
      : data(rows, visible), means(visible), model(visible, hidden) {
    data.Set(0.3F);
    rand.BinarizeProbs(data, &data);
    means.Set(0.3F);
    InitializeRbm(means, &rand, &model);
  }

  CuRand<float> rand{1, RandEngine::kPhilox};
  Matrix<float> data;
  CuVector<float> means;
  Rbm model;
};

std::shared_ptr<RbmTrainer> TrainerOf(const Problem& problem, RbmMethod method, bool centring) {
  RbmTrainOptions options;
  options.method = method;
  options.centring = centring;
  options.binarize = false;
  return std::make_shared<RbmTrainer>(problem.model, problem.means, options);
}

struct Sweeps {
  int32 visible, hidden, chains;
  bool is_clamped = false;
  int32 temperatures = 1;  ///< They share the chains.

  std::string Name() const {
    return std::to_string(visible) + " x " + std::to_string(hidden) + " x " +
           std::to_string(chains) + (is_clamped ? ", clamped" : "") +
           (temperatures > 1 ? ", tempered" : "");
  }
};

Call GibbsSweeps(const Sweeps& sweeps, int32 count) {
  SelectGpu();
  const Problem problem(1, sweeps.hidden, sweeps.visible);
  CuMatrix<float> start(sweeps.chains / sweeps.temperatures, sweeps.visible);
  start.Set(0.3F);
  start.BinarizeProbs();
  const auto chains = std::make_shared<RbmChains>(problem.model, start, 1, sweeps.temperatures);
  if (sweeps.is_clamped) chains->Clamp(CuMatrix<float>(problem.data));
  return [=, model = problem.model] { chains->Sweep(model, count); };
}

struct SiteSweeps {
  int32 sites, states, hidden, chains;

  std::string Name() const {
    return std::to_string(sites) + " sites of " + std::to_string(states) + " x " +
           std::to_string(hidden) + " x " + std::to_string(chains);
  }
};

Call GibbsSweeps(const SiteSweeps& sweeps, int32 count) {
  SelectGpu();
  Rbm model(RbmLayer(std::vector<int32>(sweeps.sites, sweeps.states)),
            RbmLayer(sweeps.hidden, RbmUnits::kBernoulli));
  CuRand<float> rand(1, RandEngine::kPhilox);
  rand.AddGaussNoise(&model.Weights(), 0.01F);
  CuMatrix<float> start(sweeps.chains, model.NumVisible());
  model.SampleVisible(CuMatrix<float>(sweeps.chains, sweeps.hidden), &rand, &start);
  const auto chains = std::make_shared<RbmChains>(model, start, 1);
  return [=] { chains->Sweep(model, count); };
}

Call CdStep(bool centring) {
  SelectGpu();
  const Problem problem(kBatch, 500);
  const auto trainer = TrainerOf(problem, RbmMethod::kCd, centring);
  const auto batch = std::make_shared<CuMatrix<float>>(problem.data);
  return [=] { trainer->Step(*batch, 0.01F); };
}

Call Annealing() {
  SelectGpu();
  const auto problem = std::make_shared<Problem>(kBatch, 500);
  return [=] { AisLogZ(problem->model, problem->data, {1024, 14500}); };
}

Call CpuEpoch(bool centring) {
  if (CuDevice::Instantiate().Enabled()) CuDevice::Instantiate().SelectGpuId("no");
  SetNumCpuThreads(kAllThreads);
  const auto problem = std::make_shared<Problem>(10000, 500);
  const auto trainer = TrainerOf(*problem, RbmMethod::kPcd, centring);
  const auto batches = std::make_shared<RbmBatches>(problem->data, kBatch, 1);
  return [problem, trainer, batches] {
    for (int32 i = 0; i < batches->BatchesPerEpoch(); ++i)
      trainer->Step(batches->Batch(trainer->NumSteps()), 0.01F);
  };
}

Call CpuAnnealing() {
  if (CuDevice::Instantiate().Enabled()) CuDevice::Instantiate().SelectGpuId("no");
  SetNumCpuThreads(kAllThreads);
  const auto problem = std::make_shared<Problem>(kBatch, 500);
  return [=] { AisLogZ(problem->model, problem->data, {100, 2000}); };
}

const bool kRbmCasesAdded = [] {
  const auto add_sweeps = [](const auto& sweeps) {
    AddCase("gpu sweeps/" + sweeps.Name() + "/one", 20, [=] { return GibbsSweeps(sweeps, 1); });
    AddCase("gpu sweeps/" + sweeps.Name() + "/twenty", 1, [=] { return GibbsSweeps(sweeps, 20); });
  };
  for (const Sweeps& sweeps : {Sweeps{784, 512, 16384},
                               {784, 512, 16384, true},
                               {784, 512, 16384, false, 8},
                               {784, 512, 128},
                               {785, 500, 3000},
                               {2048, 2048, 4096},
                               {10000, 1000, 4096}})
    add_sweeps(sweeps);
  add_sweeps(SiteSweeps{100, 21, 200, 10000});
  add_sweeps(SiteSweeps{300, 4, 100, 3000});
  AddCase("gpu rbm/CD-1 step/cumatrix", 200, [] { return CdStep(false); });
  AddCase("gpu rbm/CD-1 step, centred/cumatrix", 200, [] { return CdStep(true); });
  AddCase("gpu rbm/AIS/cumatrix", 1, Annealing, /*rounds=*/2, /*warm_ups=*/0);
  AddCase(
      "cpu rbm/PCD epoch/cumatrix", 1, [] { return CpuEpoch(false); }, 9, 1);
  AddCase(
      "cpu rbm/PCD epoch, centred/cumatrix", 1, [] { return CpuEpoch(true); }, 9, 1);
  AddCase("cpu rbm/AIS/cumatrix", 1, CpuAnnealing, 3, 0);
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
