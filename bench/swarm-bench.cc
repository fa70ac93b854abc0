// Whole runs of a swarm, from scattering to the result. swarm_peer.py and swarm-pagmo.cc do the
// same.
#include "base/thread-pool.h"
#include "bench/cases.h"
#include "cudamatrix/swarm/formula-model.h"
#include "cudamatrix/swarm/swarm-lib.h"

namespace kaldi::bench {
namespace {

struct SwarmCase {
  std::string label;
  int32 particles, dim;
  int64 iterations;
  SwarmFunction function = SwarmFunction::kSphere;
  SwarmTopology topology = SwarmTopology::kRing;
  int32 swarms = 1;
};

template <class Real>
void AddSwarmCase(const std::string& device, const SwarmCase& work,
                  const std::function<SwarmObjective<Real>()>& own_objective = nullptr) {
  const auto prepare = [=]() -> Call {
    device == "gpu" ? SelectGpu() : CuDevice::Instantiate().SelectGpuId("no");
    SetNumCpuThreads(1);
    SwarmOptions options;
    options.num_particles = work.particles;
    options.num_swarms = work.swarms;
    options.topology = work.topology;
    const auto bound = static_cast<Real>(UsualBound(work.function));
    const auto objective = own_objective ? own_objective() : BuiltInObjective<Real>(work.function);
    return [=] {
      Swarm<Real>({work.dim, -bound, bound}, options, {work.iterations}).Minimize(objective);
    };
  };
  AddCase(device + " swarm/" + std::to_string(work.particles) + " x " + std::to_string(work.dim) +
              work.label + "/" + std::to_string(work.iterations),
          1, prepare, /*rounds=*/5, /*warm_ups=*/1);
}

/// In the order of SwarmFunction, as the textbooks write them.
constexpr const char* kSwarmFormulas[] = {
    "sum(x^2)",
    "sum(100 * (x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)",
    "10 * x.size + sum(x^2 - 10 * cos(2 * pi * x))",
    "-20 * exp(-0.2 * sqrt(mean(x^2))) - exp(mean(cos(2 * pi * x))) + 20 + e",
    "1 + sum(x^2) / 4000 - prod(cos(x / sqrt(arange(x.size) + 1)))",
    "418.9828872724337 * x.size - sum(x * sin(sqrt(abs(x))))"};

/// The built-in function, and the same as a formula.
template <class Real>
void AddSwarmPair(const std::string& device, SwarmCase work) {
  AddSwarmCase<Real>(device, work);
  work.label += ", formula";
  AddSwarmCase<Real>(device, work, [work] {
    const char* text = kSwarmFormulas[static_cast<int>(work.function)];
    return internal::swarm::FormulaModel({text, "", {}, work.dim, {}}).Objective<Real>();
  });
}

SwarmObjective<float> SphereOfRows() {
  return [](const CuMatrixBase<float>& points, CuVectorBase<float>* values) {
    values->AddDiagMat2(1, points, kNoTrans, 0);
  };
}

SwarmObjective<double> SphereOnHost() {
  return [](const VectorBase<double>& x) {
    double sum = 0;
    for (int32 i = 0; i < x.Dim(); ++i) sum += x(i) * x(i);
    return sum;
  };
}

/// A whole call. No run ends within these generations.
void AddCmaCase(int32 runs, int32 dim, int64 generations) {
  const auto prepare = [=]() -> Call {
    SelectGpu();
    MinimizeProblem<double> problem;
    problem.lower.Resize(dim);
    problem.upper.Resize(dim);
    problem.lower.Set(-5);
    problem.upper.Set(5);
    problem.formula = kSwarmFormulas[static_cast<int>(SwarmFunction::kRosenbrock)];
    MinimizeOptions options;
    options.method = MinimizeMethod::kCma;
    options.runs = runs;
    options.limits.iterations = generations;
    options.seed = 0;
    return [=] { Minimize(problem, options); };
  };
  AddCase("gpu cma/" + std::to_string(runs) + " x " + std::to_string(dim) + "/" +
              std::to_string(generations),
          1, prepare, /*rounds=*/5, /*warm_ups=*/1);
}

const bool kSwarmCasesAdded = [] {
  AddCmaCase(1024, 10, 200);
  AddCmaCase(1024, 30, 500);
  AddCmaCase(1024, 100, 200);

  constexpr auto kSphere = SwarmFunction::kSphere;
  for (const SwarmCase& size : {SwarmCase{"", 400, 50, 2000}, SwarmCase{"", 65536, 1024, 300}}) {
    const auto with = [&](const char* label, SwarmFunction function, SwarmTopology topology = {}) {
      return SwarmCase{label, size.particles, size.dim, size.iterations, function, topology};
    };
    AddSwarmPair<float>("gpu", size);
    AddSwarmPair<double>("gpu", with(", double", kSphere));
    AddSwarmPair<float>("gpu", with(", Rastrigin", SwarmFunction::kRastrigin));
    AddSwarmPair<double>("gpu", with(", Rastrigin, double", SwarmFunction::kRastrigin));
    AddSwarmPair<float>("gpu", with(", Rosenbrock", SwarmFunction::kRosenbrock));
    AddSwarmPair<float>("gpu", with(", Ackley", SwarmFunction::kAckley));
    AddSwarmPair<float>("gpu", with(", Griewank", SwarmFunction::kGriewank));
    AddSwarmPair<float>("gpu", with(", Schwefel", SwarmFunction::kSchwefel));
    AddSwarmCase<float>("gpu", with(", global", kSphere, SwarmTopology::kGlobal));
    AddSwarmCase<float>("gpu", with(", callback", kSphere), SphereOfRows);
  }
  AddSwarmCase<float>("gpu", {", 1000 swarms", 40, 30, 1000, kSphere, SwarmTopology::kRing, 1000});
  AddSwarmCase<float>("gpu", {"", 40, 100000, 300});
  AddSwarmCase<float>("gpu", {"", 1000000, 1, 300});

  AddSwarmCase<float>("cpu", {"", 400, 50, 2000});
  AddSwarmPair<double>("cpu", {", double", 400, 50, 2000});
  AddSwarmCase<double>("cpu", {", double, host function", 400, 50, 2000}, SphereOnHost);
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
