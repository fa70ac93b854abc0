// One call of each remaining kind on the GPU. A name ends with how many matrices the call must
// move, or 0 if arithmetic bounds it.
#include <memory>

#include "bench/cases.h"

namespace kaldi::bench {
namespace {

constexpr int32 kSide = 8192, kCells = 1024, kSmall = 2048, kGroup = 4;

struct Operands {
  Operands() {
    x.SetRandUniform();
    y.SetRandn();
    v.SetRandn();
    std::vector<int32> order(kSide);
    for (int32 i = 0; i < kSide; ++i) order[i] = i * 2731 % kSide;
    shuffled = order;
    sparse = CuSparseMatrix<float>(shuffled, kSide);
    definite.CopyFromMat(Corner(x));
    definite.AddToDiag(kSmall);
    packed.CopyFromMat(definite);
  }

  static CuSubMatrix<float> Corner(const CuMatrix<float>& m) {
    return m.Range(0, kSmall, 0, kSmall);
  }

  CuMatrix<float> x{kSide, kSide}, y{kSide, kSide}, narrow{kSide, kSide / kGroup},
      definite{kSmall, kSmall};
  CuVector<float> v{kSide}, w{kSide};
  CuMatrix<double> stats{5, kCells};
  CuArray<int32> shuffled;
  CuSparseMatrix<float> sparse;
  CuSpMatrix<float> packed{kSmall};
};

void Add(const std::string& name, double matrices, void (*work)(Operands&)) {
  AddCase("members/" + name + "/" + std::to_string(matrices), 10, [=] {
    SelectGpu();
    return [work, operands = std::make_shared<Operands>()] { work(*operands); };
  });
}

void StepLstm(Operands& o) {
  CuSubMatrix<float> output = o.y.ColRange(0, 2 * kCells);
  cu::ComputeLstmNonlinearity(o.x.ColRange(0, 5 * kCells), o.x.Range(0, 3, 0, kCells), &output);
}

void BackpropLstm(Operands& o) {
  CuSubMatrix<float> input_diff = o.y.ColRange(0, 5 * kCells),
                     params_diff = o.narrow.Range(0, 3, 0, kCells);
  cu::BackpropLstmNonlinearity(o.x.ColRange(0, 5 * kCells), o.x.Range(0, 3, 0, kCells),
                               o.x.ColRange(5 * kCells, 2 * kCells), o.stats, o.v.Range(0, 10), 1,
                               &input_diff, &params_diff, nullptr, &o.stats, nullptr);
}

void MultiplyBlocks(Operands& o) {
  constexpr int32 kBlock = 128;
  std::vector<CuSubMatrix<float>> views;
  views.reserve(2 * kSide / kBlock);
  std::vector<CuSubMatrix<float>*> outputs, inputs;
  for (int32 col = 0; col < kSide; col += kBlock) {
    outputs.push_back(&views.emplace_back(o.y, 0, kBlock, col, kBlock));
    inputs.push_back(&views.emplace_back(o.x, 0, kBlock, col, kBlock));
  }
  AddMatMatBatched(1, outputs, inputs, kNoTrans, inputs, kNoTrans, 0);
}

[[maybe_unused]] const bool kRegistered = [] {
  using benchmark::DoNotOptimize;
  using O = Operands;
  Add("Exp", 2, [](O& o) { o.y.Exp(o.x); });
  Add("Log", 2, [](O& o) { o.y.Log(o.x); });
  Add("Pow, to 2", 2, [](O& o) { o.y.Pow(o.x, 2); });
  Add("Pow, to 1.5", 2, [](O& o) { o.y.Pow(o.x, 1.5); });
  Add("Transpose, in place", 2, [](O& o) { o.y.Transpose(); });
  Add("CopyCols", 2, [](O& o) { o.y.CopyCols(o.x, o.shuffled); });
  Add("AddToRows", 3, [](O& o) { o.x.AddToRows(1, o.shuffled, &o.y); });
  Add("GroupMax, of 4", 1.25, [](O& o) { o.narrow.GroupMax(o.x); });
  Add("GroupPnorm, of 4", 1.25, [](O& o) { o.narrow.GroupPnorm(o.x, 2); });
  Add("DiffGroupPnorm, of 4", 2.25, [](O& o) {
    o.y.DiffGroupPnorm(o.x, o.x.ColRange(0, kSide / kGroup), o.x.ColRange(0, kSide / kGroup), 2);
  });
  Add("DiffNormalizePerRow", 3, [](O& o) { cu::DiffNormalizePerRow(o.x, o.y, 1, false, &o.y); });
  Add("LSTM step, 1024 cells", 7.0 * kCells / kSide, StepLstm);
  Add("LSTM derivative", 12.0 * kCells / kSide, BackpropLstm);
  Add("AddMatVec", 1, [](O& o) { o.w.AddMatVec(1, o.x, kNoTrans, o.v, 0); });
  Add("AddMatVec(kTrans)", 1, [](O& o) { o.w.AddMatVec(1, o.x, kTrans, o.v, 0); });
  Add("FrobeniusNorm", 1, [](O& o) { DoNotOptimize(o.x.FrobeniusNorm()); });
  Add("TraceMatMat", 2, [](O& o) { DoNotOptimize(TraceMatMat(o.x, o.y)); });
  Add("AddSmatMat, by a permutation", 2,
      [](O& o) { o.y.AddSmatMat(1, o.sparse, kNoTrans, o.x, 0); });
  Add("AddMatMatBatched, 64 of side 128", 0, MultiplyBlocks);
  Add("SymAddMat2, side 2048", 0,
      [](O& o) { O::Corner(o.y).SymAddMat2(1, o.definite, kNoTrans, 0); });
  Add("AddSpMat, side 2048", 0,
      [](O& o) { O::Corner(o.y).AddSpMat(1, o.packed, o.definite, kNoTrans, 0); });
  Add("Cholesky, side 2048", 0, [](O& o) { CuMatrix<float>(o.definite).Cholesky(); });
  Add("CuSpMatrix::Invert, side 2048", 0, [](O& o) { o.packed.Invert(); });
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
