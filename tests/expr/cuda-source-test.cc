// The generated kernels, as far as they can be tried with no GPU.
#include "cudamatrix/expr/gpu/prelude.h"
#include "cudamatrix/expr/gpu/source.h"
#include "cudamatrix/gpu/nvrtc.h"
#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using namespace internal::fusion;

/// The kernels that a Hopper card would use, with x and y of that shape.
template <class T>
std::vector<std::string> SourcesOf(const std::string& text, int64 rows, int64 cols,
                                   bool has_states = false) {
  const std::vector<T> elements(2 * rows * cols);
  const expr::View x(elements.data(), {rows, cols}), y(elements.data() + rows * cols, {rows, cols});
  const expr::Expr value = expr::Formula(text)({{"x", x}});
  Graph graph;
  graph.Add(value, y, false);
  graph.Finish();
  graph.structure.setting = {sizeof(T) == 8, has_states, true, false, 0, 1 << 16};
  const std::shared_ptr<const Plan> plan = PlanFor(graph.structure);
  Staging staging = StagingOf(*plan, graph);
  std::vector<std::string> sources;
  for (Stage& stage : staging.stages)
    std::ranges::move(WriteKernels(*plan, graph, staging.needs_memory, &stage),
                      std::back_inserter(sources));
  return sources;
}

constexpr const char* kSoftMax =
    "w = exp(x - max(x, axis=1, keepdims=True)); w / sum(w, axis=1, keepdims=True)";

TEST(ExprKernels, AreTheSameForOtherNumbersAndShapes) {
  for (const bool has_states : {false, true}) {
    EXPECT_EQ(SourcesOf<float>("2 * x + normal(0, 3) - mean(x, axis=0)", 64, 128, has_states),
              SourcesOf<float>("0.1 * x + normal(5, 7) - mean(x, axis=0)", 1001, 3, has_states));
  }
  const std::vector<std::string> held = SourcesOf<float>(kSoftMax, 2, 13);
  EXPECT_EQ(held.size(), 4U);
  EXPECT_EQ(held, SourcesOf<float>(kSoftMax, 7, 50257));
  EXPECT_NE(held, SourcesOf<double>(kSoftMax, 2, 13));
}

TEST(ExprKernels, HoldNoneOfTheFormulasText) {
  EXPECT_EQ(SourcesOf<float>("kernel = x + 1 # */ }\nkernel", 3, 4), SourcesOf<float>("x+2", 3, 4));
}

TEST(ExprKernels, CompileForOldAndNewCards) {
  const std::vector<std::string> groups[] = {
      SourcesOf<float>(kSoftMax, 2, 13), SourcesOf<Float16>("x.T + uniform() * row()", 9, 9),
      SourcesOf<double>("x * normal() + sum(x * uniform()) + sin(x) % 2", 5, 9, true),
      SourcesOf<float>("laplace(x) + logistic() + gumbel() + cauchy() + weibull(x) + pareto(x) + "
                       "power_law(x) + rayleigh() + triangular(0, x, 1) + geometric(x)",
                       1, 9),
      SourcesOf<uint8>("max(x, axis=0) + sum(x, axis=1, keepdims=True)", 2, 70000)};
  int count = 0;
  for (const std::vector<std::string>& sources : groups) {
    for (const std::string& source : sources) {
      const std::optional<std::string> image =
          internal::gpu::CompileForCard(kPrelude.text + source, ++count % 3 == 0 ? 75 : 90);
      if (!image) GTEST_SKIP() << "NVRTC is not installed";
      EXPECT_TRUE(Mentions(*image, {kKernelName}));
    }
  }
  EXPECT_TRUE(FailsWith([] { internal::gpu::CompileForCard("no code", 90); }, {"NVRTC failed"}));
}

}  // namespace
}  // namespace kaldi::test
