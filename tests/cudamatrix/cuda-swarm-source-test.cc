// The kernels of a swarm's formula, as far as they can be tried with no GPU.
#include "cudamatrix/gpu/nvrtc.h"
#include "cudamatrix/swarm/formula-compiler.h"
#include "cudamatrix/swarm/formula-source.h"
#include "cudamatrix/swarm/gpu/generated.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

namespace swarm = internal::swarm;

std::string SwarmCodeOf(const std::string& text, int32 dim) {
  const swarm::FormulaTrees trees({text, "", {}, dim, {}});
  return WriteFormulaSource(CompileFormulas(trees, {*trees.objective})).value().code;
}

TEST(SwarmKernels, AreTheSameForOtherNamesNumbersAndSizes) {
  const std::string code = SwarmCodeOf("sum(2 * x[1:] / arange(x.size - 1))", 9);
  EXPECT_EQ(code, SwarmCodeOf("kernel = 7 * x[1:] # */ }\nsum(kernel / arange(2999))", 3000));
  EXPECT_NE(code, SwarmCodeOf("max(2 * x[1:] / arange(x.size - 1))", 9));
}

TEST(SwarmKernels, CompileForOldAndNewCards) {
  using Floats = swarm::GeneratedObjective<float>;
  const std::string by_coordinate = SwarmCodeOf("mean(x^2) - prod(cos(x / (1 + col())))", 9);
  const std::string nested = SwarmCodeOf("std(x[::2] / x[1]) + max(abs(x[1:] - x[:-1]))", 9);
  std::string long_one = "x[0]";
  for (int i = 2; i < 70; ++i) long_one += " + exp(x[1] - " + std::to_string(i) + ")";
  const std::tuple<std::string, const char*, int> cases[] = {
      {Floats::SourceOf(by_coordinate), "ResidentKernel", 90},
      {swarm::GeneratedObjective<double>::SourceOf(nested), "FlightKernel", 75},
      {Floats::SourceOf(SwarmCodeOf(long_one, 2)), "EvaluateKernel", 90}};
  for (const auto& [source, kernel, architecture] : cases) {
    std::string name = Floats::InstanceOf(kernel);
    const std::optional<std::string> image =
        internal::gpu::CompileForCard(swarm::kPrelude.text + source, architecture, &name);
    if (!image) GTEST_SKIP() << "NVRTC is not installed";
    EXPECT_TRUE(Mentions(name, {kernel}));
    EXPECT_NE(image->find(name), std::string::npos);
  }
}

}  // namespace
}  // namespace kaldi::test
