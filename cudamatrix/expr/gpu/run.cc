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
  /// One for each stage, unless they cannot all be had.
  std::vector<const gpu::LoadedKernel*> kernels;
};

namespace {

/// More would take minutes to compile.
constexpr size_t kMostCompiledTerms = 1500;

Script ScriptOf(const Plan& plan, const Graph& graph) {
  Script script{StagingOf(plan, graph), {}};
  if (graph.structure.terms.size() > kMostCompiledTerms) return script;
  std::vector<std::string> sources;
  for (Stage& stage : script.stages) {
    sources.push_back(
        stage.walk == Walk::kApart ? "" : WriteKernel(plan, graph, script.needs_memory, &stage));
    if (!HasRoomForArguments(stage)) return script;
  }
  const std::vector<const gpu::LoadedKernel*> kernels = KernelsOf(sources);
  for (size_t s = 0; s < kernels.size(); ++s) {
    const bool is_double = graph.structure.setting.is_double;
    if (!sources[s].empty() && !(kernels[s] && FitsCard(script.stages[s], is_double, *kernels[s])))
      return script;
  }
  script.kernels = kernels;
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
  if (script.kernels.size() < script.stages.size()) return false;
  const Device& device = gpu::ActiveDevice();
  const Arrays arrays(plan, graph, device, script.needs_memory);
  const auto run = [&](const RandomSource* sources) {
    for (size_t s = 0; s < script.stages.size(); ++s) {
      const Stage& stage = script.stages[s];
      const Pass& pass = stage.passes[0];
      stage.walk == Walk::kApart
          ? DrawApart(Gpu{}, pass, graph, arrays, sources[pass.steps.back().source])
          : LaunchStage(stage, *script.kernels[s], graph, arrays, sources);
    }
  };
  WithSources(plan, graph.structure.setting.is_double, device, generator, std::cref(run));
  return true;
}

}  // namespace kaldi::internal::fusion
