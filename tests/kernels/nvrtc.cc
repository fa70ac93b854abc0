// The device code stands alone: NVRTC, which has no host headers and needs no GPU, compiles it.
#include <gtest/gtest.h>
#include <nvrtc.h>

#include <filesystem>
#include <regex>
#include <string>
#include <vector>

namespace kaldi::test {
namespace {

/// Whether `source` compiles to PTX, with the kernels that `instances` names.
testing::AssertionResult Compiles(const std::string& source,
                                  const std::vector<std::string>& instances = {}) {
  const std::vector<const char*> options{"--std=c++20", "-default-device",
                                         "--gpu-architecture=compute_75", "-I" CUMATRIX_SOURCE_DIR};
  nvrtcProgram program = nullptr;
  nvrtcCreateProgram(&program, source.c_str(), "test.cu", 0, nullptr, nullptr);
  for (const std::string& instance : instances) nvrtcAddNameExpression(program, instance.c_str());
  const nvrtcResult result =
      nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  nvrtcDestroyProgram(&program);
  return testing::AssertionResult(result == NVRTC_SUCCESS) << source << log;
}

std::string Including(const std::string& header) { return "#include \"" + header + "\"\n"; }

TEST(Nvrtc, CompilesEachHeaderOfDeviceCodeByItself) {
  namespace fs = std::filesystem;
  const std::regex device_code("(kernels|cudamatrix/[a-z]+/(ops|cuda))/.*[.](h|cuh)");
  int count = 0;
  for (const char* folder : {"/kernels", "/cudamatrix"}) {
    for (const auto& entry :
         fs::recursive_directory_iterator(CUMATRIX_SOURCE_DIR + std::string(folder))) {
      const std::string header = fs::relative(entry.path(), CUMATRIX_SOURCE_DIR);
      if (!std::regex_match(header, device_code)) continue;
      EXPECT_TRUE(Compiles(Including(header)));
      ++count;
    }
  }
  EXPECT_GT(count, 50);
}

TEST(Nvrtc, RefusesAHostHeader) { EXPECT_FALSE(Compiles(Including("matrix/checks.h"))); }

// A template is only checked in full when it is used.
TEST(Nvrtc, CompilesAKernelOfEachPattern) {
  std::string source;
  for (const char* header :
       {"cuda/columns.cuh", "cuda/draw.cuh", "cuda/map.cuh", "cuda/rows.cuh", "cuda/sample.cuh",
        "cuda/search.cuh", "cuda/short-rows.cuh", "cuda/total.cuh", "ops/draws.h", "ops/picks.h",
        "ops/row-wise.h", "ops/samples.h"})
    source += Including(std::string("kernels/") + header);
  source += R"(
    using namespace kaldi::internal;
    using namespace kaldi::internal::gpu;
    using Y = Out<float>;
    using X = In<float>;
    using Sink = op::BlendTotal<float>;
  )";
  EXPECT_TRUE(Compiles(
      source,
      {"MapKernel<4, 256, 1, Locator, op::Sigmoid<float>, Y, X>",
       "TransposingKernel<4, op::Copy, Y, float>",
       "PackedDrawKernel<PhiloxEngine<4>, 4, 1, FlatLocator, op::DrawNormal<float>, Y>",
       "UnalignedDrawKernel<TauswortheEngine<4>, 4, op::DrawUniform<float>, Y>",
       "SampleKernel<PoissonSampler<float>, FlatLocator, float, InOrScalar<float>>",
       "SearchKernel<4, op::PickInRow<float>, X>", "TotalKernel<4, FlatLocator, op::Dot, X, X>",
       "ColumnKernel<4, op::Dot, Sink, X, X>", "RowPieceKernel<4, op::Dot, Sink, X, X>",
       "ShortHeldRowKernel<4, 256, op::SoftMax<float>, Y, X>",
       "LongHeldRowKernel<1, op::SoftMax<float>, Y, X>",
       "SegmentKernel<RowLists, op::Dot, Sink, X, X>", "ColumnSegmentKernel<op::Dot, Sink, X, X>",
       "ShortRowKernel<op::SoftMax<float>, Y, X>",
       "BlockGroupRowKernel<4, op::SoftMax<float>, Y, X>",
       "StreamedRowKernel<4, op::SoftMax<float>, Y, X>"}));
}

}  // namespace
}  // namespace kaldi::test
