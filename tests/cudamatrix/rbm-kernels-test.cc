// The RBM's fused steps, at sizes that end inside every kind of tile.
#include "cudamatrix/rbm/annealer.h"
#include "cudamatrix/rbm/packed-chains.h"
#include "cudamatrix/rbm/update.h"
#include "tests/support/framed.h"
#include "tests/support/rbm-theory.h"

namespace kaldi::test {
namespace {

using internal::rbm::Layer;

CUMATRIX_DEVICE_SUITE(RbmSteps);
using RbmKernels = GpuTest;

struct Sizes {
  int32 rows, visible, hidden;
};
constexpr Sizes kSizes[] = {{1, 1, 1}, {33, 64, 32}, {70, 131, 17}, {100, 784, 500}, {9, 1001, 96}};

std::string NameOf(const Sizes& sizes) {
  return testing::PrintToString(std::array{sizes.rows, sizes.visible, sizes.hidden});
}

Matrix<float> Uniforms(int32 rows, int32 cols, uint32 seed) {
  Matrix<float> values(rows, cols);
  CuRand<float>(seed).RandUniform(&values);
  return values;
}

CuMatrix<float> Bits(int32 rows, int32 cols) {
  CuMatrix<float> bits(Uniforms(rows, cols, 1));
  CuRand<float>(2).BinarizeProbs(bits, &bits);
  return bits;
}

const CuVectorBase<float>& BiasOf(const Rbm& model, Layer layer) {
  return layer == Layer::kHidden ? model.HiddenBias() : model.VisibleBias();
}

Matrix<double> Activations(const Rbm& model, Layer layer, const CuMatrixBase<float>& given) {
  Matrix<double> sums(given.NumRows(), BiasOf(model, layer).Dim());
  sums.CopyRowsFromVec(Vector<double>(BiasOf(model, layer)));
  sums.AddMatMat(1, Matrix<double>(given), kNoTrans, Matrix<double>(model.Weights()),
                 layer == Layer::kHidden ? kTrans : kNoTrans, 1);
  return sums;
}

/// The largest error, as a share of the largest value.
double RelativeError(const CuMatrixBase<float>& actual, const Matrix<double>& expected) {
  Matrix<double> errors(actual);
  errors.AddMat(-1, expected);
  return errors.LargestAbsElem() / expected.LargestAbsElem();
}

constexpr Margins kAligned = kMargins[1], kUnaligned = kMargins[2];

void ExpectWrittenInsideAlone(const Framed<float>& output) {
  const std::vector<float> values = output.Values();
  EXPECT_TRUE(std::none_of(values.begin(), values.end(), [](float x) { return std::isnan(x); }));
}

TEST_P(RbmSteps, ALayerHasFloatsAccuracyAndTheDrawsOfAFill) {
  for (const Sizes& sizes : kSizes) {
    const Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
    for (const auto& [layer, other, margins] : {std::tuple(Layer::kHidden, sizes.visible, kAligned),
                                                {Layer::kHidden, sizes.visible, kUnaligned},
                                                {Layer::kVisible, sizes.hidden, kAligned},
                                                {Layer::kVisible, sizes.hidden, kUnaligned}}) {
      SCOPED_TRACE(NameOf(sizes));
      const int32 units = BiasOf(model, layer).Dim();
      Framed<float> given(sizes.rows, other, margins), states(sizes.rows, units, margins),
          means(sizes.rows, units, margins);
      given.view.CopyFromMat(Uniforms(sizes.rows, other, 4));
      CuSubMatrix<float> drawn = states.view, chances = means.view;
      CuRand<float> rand(5, RandEngine::kPhilox), same_rand = rand;
      internal::rbm::InferLayer("", model, layer, given.view, &rand, &drawn, &chances);
      ExpectWrittenInsideAlone(states);
      ExpectWrittenInsideAlone(means);

      Matrix<double> expected = Activations(model, layer, given.view);
      expected.Sigmoid(expected);
      EXPECT_LT(RelativeError(chances, expected), 1e-5);
      same_rand.BinarizeProbs(chances, &chances);
      EXPECT_TRUE(drawn.Equal(chances));
      EXPECT_EQ(BytesOf(rand), BytesOf(same_rand));
    }
  }
}

TEST_P(RbmSteps, AnUpdateFollowsItsFormula) {
  constexpr float kRate = 0.5F, kMomentum = 0.25F, kDecay = 0.125F;
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(NameOf(sizes));
    Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
    internal::rbm::Update update(model, sizes.rows);
    // The biases are the weights from a last unit of each layer, which is always on.
    const auto parameters = [&] {
      CuMatrix<float> all(sizes.hidden + 1, sizes.visible + 1);
      all.Range(0, sizes.hidden, 0, sizes.visible).CopyFromMat(model.Weights());
      all.Row(sizes.hidden).Range(0, sizes.visible).CopyFromVec(model.VisibleBias());
      all.RowRange(0, sizes.hidden).CopyColFromVec(model.HiddenBias(), sizes.visible);
      return all;
    };
    uint32 seed = 10;
    const auto fill = [&](CuSubMatrix<float> rows) {
      rows.CopyFromMat(Uniforms(rows.NumRows(), rows.NumCols(), ++seed));
      Matrix<double> longer(rows.NumRows(), rows.NumCols() + 1);
      longer.Set(1);
      longer.ColRange(0, rows.NumCols()).CopyFromMat(rows);
      return longer;
    };
    Matrix<double> expected(parameters()), velocity(sizes.hidden + 1, sizes.visible + 1);
    for (int step = 0; step < 2; ++step) {
      const double share = double{kRate} / sizes.rows;
      velocity.AddMatMat(share, fill(update.DataHidden()), kTrans, fill(update.DataVisible()),
                         kNoTrans, kMomentum);
      velocity.AddMatMat(-share, fill(update.ModelHidden()), kTrans, fill(update.ModelVisible()),
                         kNoTrans, 1);
      velocity.Range(0, sizes.hidden, 0, sizes.visible)
          .AddMat(-kRate * kDecay, expected.Range(0, sizes.hidden, 0, sizes.visible));
      expected.AddMat(1, velocity);
      update.Apply({kRate, kMomentum, kDecay}, &model);
      EXPECT_LT(RelativeError(parameters(), expected), 1e-5);
    }
  }
}

TEST(RbmStepsOnHost, ACentredUpdateFromBinaryRowsFollowsItsFormula) {
  SelectCpu();
  constexpr int32 kRows = 30, kVisible = 70, kHidden = 45;
  const CuMatrix<float> centre(Uniforms(1, kVisible, 3)), hidden(Uniforms(2 * kRows, kHidden, 4));
  const CuMatrix<float> visible = Bits(2 * kRows, kVisible);
  Rbm model(kVisible, kHidden);
  internal::rbm::Update update(model, kRows);
  update.Centre(centre.Row(0));
  update.DataVisible().CopyFromMat(visible.RowRange(0, kRows));
  update.ModelVisible().CopyFromMat(visible.RowRange(kRows, kRows));
  update.DataHidden().CopyFromMat(hidden.RowRange(0, kRows));
  update.ModelHidden().CopyFromMat(hidden.RowRange(kRows, kRows));
  update.Apply({0.5F, 0, 0}, &model);

  Matrix<double> v(visible), h(hidden), expected(kHidden, kVisible);
  Vector<double> hidden_centre(kHidden);
  hidden_centre.AddRowSumMat(1.0 / kRows, h.RowRange(0, kRows));
  h.AddVecToRows(-1, hidden_centre);
  v.AddVecToRows(-1, Vector<double>(centre.Row(0)));
  h.RowRange(kRows, kRows).Scale(-1);
  expected.AddMatMat(0.5 / kRows, h, kTrans, v, kNoTrans, 0);
  EXPECT_LT(RelativeError(model.Weights(), expected), 1e-5);
}

void CheckPackedSweep(const Sizes& sizes, float weight_size) {
  SCOPED_TRACE(NameOf(sizes));
  const Rbm model = RandomRbm(sizes.visible, sizes.hidden, weight_size, 3);
  if (!internal::rbm::PackedChains::Suit(model)) GTEST_SKIP() << "this GPU cannot pack the chains";
  CuMatrix<float> given = Bits(sizes.rows, sizes.visible);
  internal::rbm::PackedChains chains;
  ASSERT_TRUE(chains.Pack(model, given));
  CuRand<float> rand(5, RandEngine::kPhilox), same_rand = rand;
  double error = 0;
  for (const Layer layer : {Layer::kHidden, Layer::kVisible, Layer::kHidden}) {
    const int32 units = BiasOf(model, layer).Dim();
    const Framed<float> states(sizes.rows, units, kAligned),
        activations(sizes.rows, units, kUnaligned);
    CuSubMatrix<float> drawn = states.view, sums = activations.view;
    chains.Draw(model, layer, &rand, &drawn, nullptr, &sums);
    ExpectWrittenInsideAlone(states);
    ExpectWrittenInsideAlone(activations);
    error = std::max(error, RelativeError(sums, Activations(model, layer, given)));
    same_rand.SigmoidBinarize(sums, CuVector<float>(units), &sums);
    EXPECT_TRUE(drawn.Equal(sums));
    given = drawn;
  }
  EXPECT_LT(error, 1e-5);
  testing::Test::RecordProperty("error at " + NameOf(sizes), testing::PrintToString(error));
}

TEST_F(RbmKernels, PackedChainsHaveFloatsAccuracyAndTheDrawsOfAFill) {
  for (const Sizes& sizes : kSizes) CheckPackedSweep(sizes, 0.1F);
  CheckPackedSweep({65, 40, 1790}, 1e-4F);
  CheckPackedSweep({130, 200, 70}, 1e4F);
}

TEST_F(RbmKernels, PackedChainsKeepThatAccuracyOverManyTiles) {
  CheckPackedSweep({16384, 784, 512}, 0.1F);
}

// Products round differently on the two devices, so now and then a draw differs, and its chain
// goes its own way.
template <class Work>
void ExpectMostValuesAsOnTheCpu(const Work& work, double tolerance) {
  SelectGpuOrSkip();
  const auto on_gpu = work();
  SelectCpu();
  const auto on_cpu = work();
  ASSERT_EQ(on_gpu.size(), on_cpu.size());
  size_t others = 0;
  for (size_t i = 0; i < on_cpu.size(); ++i)
    others += !(std::abs(on_gpu[i] - on_cpu[i]) <= tolerance);
  EXPECT_LE(others, on_cpu.size() / 50);
}

TEST_F(RbmKernels, ChainsFromGreyStatesFollowTheCpus) {
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(NameOf(sizes));
    ExpectMostValuesAsOnTheCpu(
        [&] {
          const Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
          RbmChains chains(model, CuMatrix<float>(Uniforms(sizes.rows, sizes.visible, 4)), 5);
          chains.Sweep(model, 3);
          chains.Sweep(model);
          std::vector<float> states = ValuesOf(chains.Visible());
          for (const float state : ValuesOf(chains.Hidden())) states.push_back(state);
          return states;
        },
        0);
  }
}

TEST_F(RbmKernels, AnnealingGathersTheCpusWeights) {
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(NameOf(sizes));
    ExpectMostValuesAsOnTheCpu(
        [&] {
          const Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
          CuVector<float> means(sizes.visible);
          means.Set(0.2F);
          internal::rbm::Annealer annealer(model, means, 5);
          CuMatrix<float> states = Bits(sizes.rows, sizes.visible);
          std::vector<double> weights = ValuesOf(annealer.Run(true, 3, {}, &states));
          for (const double weight : ValuesOf(annealer.Run(false, 3, {}, &states)))
            weights.push_back(weight);
          return weights;
        },
        2e-3);
  }
}

TEST_F(RbmKernels, StepsAndSweepsMakeNoTemporary) {
  const Rbm model = RandomRbm(784, 500, 0.01F, 3);
  const CuMatrix<float> batch = Bits(100, 784);
  const auto expect_none = [](const auto& work) {
    CuDevice& device = CuDevice::Instantiate();
    work();
    device.ReleaseCachedMemory();
    work();
    EXPECT_LE(device.MemoryUsage().peak_in_use, device.MemoryUsage().in_use);
  };
  for (const RbmMethod method : {RbmMethod::kCd, RbmMethod::kPcd, RbmMethod::kPt}) {
    RbmTrainer trainer(model, batch.Row(0), {method});
    expect_none([&] { trainer.Step(batch, 0.01F); });
  }
  RbmChains chains(model, batch, 1);
  expect_none([&] { chains.Sweep(model, 2); });
}

}  // namespace
}  // namespace kaldi::test
