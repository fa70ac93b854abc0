#include "tests/bin/tools.h"
#include "tests/support/ordered-product.h"

namespace kaldi::test {
namespace {

void ExpectOrderedProductOn(const std::string& use_gpu, const TempFolder& folder,
                            const std::function<int(const std::string&)>& run) {
  const auto a = SeededMatrix<float>(40, 2500, 1), b = SeededMatrix<float>(2500, 30, 2);
  WriteKaldiObject(a, folder / "a", true);
  WriteKaldiObject(b, folder / "b", true);
  ASSERT_EQ(run("matrix-multiply --repeatable --use-gpu=" + use_gpu + " a b c"), 0);
  Matrix<float> c;
  ReadKaldiObject(folder / "c", &c);
  EXPECT_TRUE(HaveSameBits(ValuesOf(c),
                           ValuesOf(OrderedProduct<float>(1, a, kNoTrans, b, kNoTrans, 0, c))));
}

TEST_F(Tools, ARepeatableProductHasItsOrder) {
  ExpectOrderedProductOn("no", folder, [this](const std::string& command) { return Run(command); });
}

TEST_F(GpuTools, ARepeatableProductHasItsOrder) {
  ExpectOrderedProductOn("yes", folder,
                         [this](const std::string& command) { return Run(command); });
}

TEST_F(Tools, AllThatComputeCanBeRepeatable) {
  for (const auto& file : std::filesystem::directory_iterator(CUMATRIX_SOURCE_DIR "/bin")) {
    const std::string tool = file.path().stem();
    const bool only_moves_data = tool == "copy-feats" || tool == "matrix-dim" ||
                                 tool == "matrix-plot" || tool == "rbm-convert-to-nnet";
    if (file.path().extension() != ".cc" || tool.starts_with("cuda-") || only_moves_data) continue;
    EXPECT_EQ(Run(tool + " --help"), 0);
    EXPECT_TRUE(Mentions(err, {"--repeatable"})) << tool;
  }
  ExpectFailure("vector-dot --repeatable --exact=false --random=9",
                {"--repeatable", "--exact=false"});
}

}  // namespace
}  // namespace kaldi::test
