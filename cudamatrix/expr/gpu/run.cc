#include "cudamatrix/expr/gpu/run.h"

#include "cudamatrix/expr/fills.h"
#include "cudamatrix/expr/gpu/kernels.h"
#include "cudamatrix/expr/gpu/launches.h"
#include "cudamatrix/expr/gpu/source.h"
#include "cudamatrix/expr/sources.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/patterns.h"

namespace kaldi::internal::fusion {

struct Script : Staging {
  bool has_kernels = false;
};

namespace {

/// More would take minutes to compile.
constexpr size_t kMostCompiledTerms = 1500;

Script ScriptOf(const Plan& plan, const Graph& graph) {
  Script script{StagingOf(plan, graph)};
  if (graph.structure.terms.size() > kMostCompiledTerms) return script;
  std::vector<std::string> sources;
  for (Stage& stage : script.stages) {
    if (stage.walk == Walk::kApart) continue;
    std::ranges::move(WriteKernels(plan, graph, script.needs_memory, &stage),
                      std::back_inserter(sources));
    if (!HasRoomForArguments(stage)) return script;
  }
  const std::vector<const gpu::LoadedKernel*> kernels = KernelsOf(sources);
  if (std::ranges::count(kernels, nullptr) > 0) return script;
  auto next = kernels.begin();
  for (Stage& stage : script.stages) {
    if (stage.walk == Walk::kApart) continue;
    stage.kernels.assign(next, next + stage.CountVariants());
    next += stage.CountVariants();
    if (!FitsCard(stage, graph.structure.setting.is_double)) return script;
  }
  script.has_kernels = true;
  return script;
}

}  // namespace

int32 MostHeldCols(const Device& device, bool is_double) {
  // From Hopper on, a cluster of blocks can share a row.
  const int32 blocks = gpu::AsGpu(device).ItsCard().Architecture() >= 90 ? kMostBlocksInRow : 1;
  return blocks * MostWarpsInBlock(is_double) * static_cast<int32>(kSegment);
}

bool TryKernels(const Plan& plan, const Graph& graph, Generator* generator) {
  if (!plan.script) plan.script = std::make_shared<const Script>(ScriptOf(plan, graph));
  const Script& script = *plan.script;
  if (!script.has_kernels) return false;
  const Device& device = gpu::ActiveDevice();
  const Arrays arrays(plan, graph, device, script.needs_memory);
  const auto run = [&](const RandomSource* sources) {
    for (const Stage& stage : script.stages) {
      const Pass& pass = stage.passes[0];
      stage.walk == Walk::kApart
          ? DrawApart(Gpu{}, pass, graph, arrays, sources[pass.steps.back().source])
          : LaunchStage(stage, graph, arrays, sources);
    }
  };
  WithSources(plan, graph.structure.setting.is_double, device, generator, std::cref(run));
  return true;
}

}  // namespace kaldi::internal::fusion
