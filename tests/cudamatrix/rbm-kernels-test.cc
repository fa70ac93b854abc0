// The RBM's steps, at sizes that end inside every kind of tile.
#include "cudamatrix/rbm/annealer.h"
#include "cudamatrix/rbm/packed-chains.h"
#include "cudamatrix/rbm/update.h"
#include "tests/support/framed.h"
#include "tests/support/ordered-product.h"
#include "tests/support/rbm-theory.h"

namespace kaldi::test {
namespace {

using internal::rbm::Layer;

CUMATRIX_DEVICE_SUITE(RbmSteps);
using RbmKernelsOnGpu = GpuTest;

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
    internal::rbm::Update update(model, internal::rbm::RowShare(sizes.rows));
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
  internal::rbm::Update update(model, internal::rbm::RowShare(kRows));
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

using internal::rbm::PackedChains;

/// The uniforms of a layer's next draw.
Matrix<float> UniformsOfDraw(int32 rows, int32 units, CuRand<float> rand) {
  Matrix<float> uniforms(rows, units);
  rand.RandUniform(&uniforms);
  return uniforms;
}

TEST_P(RbmSteps, PackedChainsDrawFromTheirActivations) {
  for (const Sizes& sizes : kSizes) {
    SCOPED_TRACE(NameOf(sizes));
    const Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
    CuMatrix<float> given = Bits(sizes.rows, sizes.visible);
    PackedChains chains;
    ASSERT_TRUE(chains.Pack(model, given, CuMatrix<float>()));
    chains.Use(model, CuVector<float>());
    CuRand<float> rand(5, RandEngine::kPhilox);
    for (const auto& [layer, margins] : {std::pair(Layer::kHidden, kAligned),
                                         {Layer::kVisible, kUnaligned},
                                         {Layer::kHidden, kUnaligned}}) {
      const int32 units = BiasOf(model, layer).Dim();
      Framed<float> states(sizes.rows, units, margins);
      const std::vector<float> uniforms = ValuesOf(UniformsOfDraw(sizes.rows, units, rand));
      chains.Draw(layer, &rand, &states.view);
      const std::vector<double> activations = ValuesOf(Activations(model, layer, given));
      const std::vector<float> drawn = states.Values();
      for (size_t i = 0; i < drawn.size(); ++i) {
        const double margin = 1 / (1 + std::exp(-activations[i])) - uniforms[i];
        ASSERT_TRUE(drawn[i] == (margin > 0 ? 1 : 0) || std::abs(margin) < 1e-6) << i;
      }
      given = states.view;
    }
  }
}

/// Sets each hidden unit's bias so that its draw turns on an error of 1e-5 of its scale: the root
/// of the sum of squares of the weights from units that are on.
void ExpectInputsWithinTheirScale(const Matrix<float>& weights) {
  const int32 units = weights.NumRows();
  Rbm model(weights.NumCols(), units);
  model.Weights().CopyFromMat(weights);
  const CuMatrix<float> given = Bits(1, weights.NumCols());
  Matrix<double> chosen(weights);
  chosen.MulColsVec(Vector<double>(given.Row(0)));
  const CuRand<float> start(5, RandEngine::kPhilox);
  const Matrix<float> uniforms = UniformsOfDraw(1, units, start);
  for (const double side : {-1, 1}) {
    Vector<float> biases(units);
    for (int32 h = 0; h < units; ++h) {
      const double tie = std::log(uniforms(0, h) / (1.0 - uniforms(0, h))) - chosen.Row(h).Sum();
      biases(h) = static_cast<float>(tie + side * 1e-5 * chosen.Row(h).Norm(2));
    }
    model.HiddenBias().CopyFromVec(biases);
    PackedChains chains;
    ASSERT_TRUE(chains.Pack(model, given, CuMatrix<float>()));
    chains.Use(model, CuVector<float>());
    CuRand<float> rand = start;
    CuMatrix<float> states(1, units);
    chains.Draw(Layer::kHidden, &rand, &states);
    EXPECT_EQ(states.Sum(), side > 0 ? units : 0);
  }
}

TEST_P(RbmSteps, PackedInputsAreAccurateBesideFarLargerWeights) {
  for (const int32 depth : {40, 784, 5000}) {
    for (const int32 vast_count : {0, 1, 4 + depth / 32}) {
      SCOPED_TRACE(testing::PrintToString(std::pair(depth, vast_count)));
      Matrix<float> weights = SeededMatrix<float>(300, depth, 1);
      weights.Scale(100);
      for (int32 h = 0; h < weights.NumRows(); ++h) {
        for (int32 n = 0; n < vast_count; ++n)
          weights(h, (h + 7 * n) % depth) =
              100 * std::pow(-1.2F, static_cast<float>(h % 150 + n % 3));
      }
      ExpectInputsWithinTheirScale(weights);
    }
  }
}

/// Sweeps from grey states, with some units held, and then anneals.
std::vector<double> ChainsOf(const Sizes& sizes, int32 temperatures) {
  Rbm model = RandomRbm(sizes.visible, sizes.hidden, 0.1F, 3);
  model.Weights()(sizes.hidden / 2, sizes.visible / 3) = 1e6F;
  model.Weights()(sizes.hidden - 1, sizes.visible - 1) = -50;
  RbmChains chains(model, CuMatrix<float>(Uniforms(sizes.rows, sizes.visible, 4)), 5, temperatures);
  std::vector<double> values;
  const auto sweep = [&](int32 count) {
    chains.Sweep(model, count);
    for (const auto& layer : {chains.Visible(), chains.Hidden()}) {
      for (const float state : ValuesOf(layer)) values.push_back(state);
    }
  };
  sweep(3);
  chains.Clamp(Bits(sizes.rows, sizes.visible));
  sweep(1);
  for (const double rate : chains.SwapRates()) values.push_back(rate);

  internal::rbm::Annealer annealer(model,
                                   {SeededMatrix<float>(3, sizes.visible, 6),
                                    SeededMatrix<float>(3, sizes.hidden, 7),
                                    {0.2, 0.3, 0.5}},
                                   5);
  const internal::rbm::Runs runs = annealer.ToModel(sizes.rows, 3, {});
  for (const auto& weights : {runs.log_weights, annealer.ToBases(runs.visible, 3, {})})
    values.insert(values.end(), weights.begin(), weights.end());
  return values;
}

// The larger sizes reach each kernel, with several tiles for a block and several laps of its ring.
TEST_F(RbmKernelsOnGpu, ChainsHaveTheCpusBits) {
  std::vector<Sizes> all(std::begin(kSizes), std::end(kSizes));
  all.insert(all.end(), {{600, 131, 500}, {4110, 1300, 521}, {9000, 64, 300}});
  for (const Sizes& sizes : all) {
    for (const int32 temperatures : {1, 3}) {
      SelectGpuOrSkip();
      const std::vector<double> on_gpu = ChainsOf(sizes, temperatures);
      SelectCpu();
      EXPECT_TRUE(HaveSameBits(on_gpu, ChainsOf(sizes, temperatures)))
          << NameOf(sizes) << " at " << temperatures;
    }
  }
}

// Just enough for Hopper's ring to be chosen and to go round, so that racecheck can follow it.
TEST_F(RbmKernelsOnGpu, OneSweepThroughTheRingHasTheCpusBits) {
  const auto swept = [] {
    const Rbm model = RandomRbm(1100, 320, 0.1F, 3);
    RbmChains chains(model, Bits(2600, 1100), 5);
    chains.Sweep(model);
    return std::pair(ValuesOf(chains.Visible()), ValuesOf(chains.Hidden()));
  };
  const auto on_gpu = swept();
  SelectCpu();
  EXPECT_TRUE(on_gpu == swept());
}

/// Sites of 1 to `most_states` states, with a few vast weights.
Rbm RaggedModel(int32 sites, int32 most_states, int32 hidden) {
  std::vector<int32> num_states(sites);
  for (int32 site = 0; site < sites; ++site)
    num_states[site] = most_states - site * 7 % most_states;
  Rbm model = RandomRbm(RbmLayer(num_states), RbmLayer(hidden, RbmUnits::kBernoulli), 0.3F, 3);
  model.Weights()(hidden / 2, 0) = 1e6F;
  model.Weights()(hidden - 1, model.NumVisible() - 1) = -50;
  return model;
}

CuMatrix<float> FirstSites(const Rbm& model, int32 rows) {
  CuMatrix<float> start(rows, model.NumVisible());
  CuRand<float> rand(4);
  model.SampleVisible(Bits(rows, model.NumHidden()), &rand, &start);
  return start;
}

TEST_P(RbmSteps, PackedSitesAreDrawnWithTheirChances) {
  constexpr int32 kRows = 3001;
  for (const auto& [sites, most_states, hidden] : {std::tuple(37, 23, 70), {3, 256, 5}}) {
    const Rbm model = RaggedModel(sites, most_states, hidden);
    ASSERT_TRUE(PackedChains::Suit(model, false));
    RbmChains chains(model, FirstSites(model, kRows), 5);
    chains.Sweep(model);
    Matrix<double> chances = Activations(model, Layer::kVisible, chains.Hidden());
    const Matrix<double> drawn(chains.Visible());
    int32 first = 0;
    for (const int32 states : model.VisibleLayer().NumStates()) {
      for (int32 row = 0; row < kRows; ++row) {
        chances.Row(row).Range(first, states).ApplySoftMax();
        ASSERT_EQ(drawn.Row(row).Range(first, states).Sum(), 1);
      }
      first += states;
    }
    // Each unit's surprise has a mean of 0, and is uncorrelated with its chance.
    for (int32 unit = 0; unit < model.NumVisible(); ++unit) {
      for (const int power : {0, 1}) {
        double total = 0, variance = 1;
        for (int32 row = 0; row < kRows; ++row) {
          const double p = chances(row, unit), factor = power == 0 ? 1 : std::min(p * 10, 1.0);
          total += (drawn(row, unit) - p) * factor;
          variance += p * (1 - p) * factor * factor;
        }
        EXPECT_LT(std::abs(total), 5 * std::sqrt(variance)) << unit;
      }
    }
  }
}

TEST_F(RbmKernelsOnGpu, SitesHaveTheCpusBits) {
  for (const auto& [rows, sites, most_states, hidden] : {std::array{1, 1, 2, 1},
                                                         {33, 17, 4, 64},
                                                         {700, 37, 23, 131},
                                                         {130, 9, 6, 100},
                                                         {300, 25, 21, 256},
                                                         {90, 5, 256, 300},
                                                         {40, 2, 257, 9}}) {
    const auto swept = [rows = rows, sites = sites, most_states = most_states, hidden = hidden] {
      const Rbm model = RaggedModel(sites, most_states, hidden);
      RbmChains chains(model, FirstSites(model, rows), 5);
      chains.Sweep(model, 2);
      CuMatrix<float> mask(1, model.NumVisible());
      mask.ColRange(0, most_states).Set(1);
      const std::vector<float> held = ValuesOf(chains.Visible().ColRange(0, most_states));
      chains.Clamp(mask);
      chains.Sweep(model, 2);
      EXPECT_EQ(ValuesOf(chains.Visible().ColRange(0, most_states)), held);
      return std::pair(ValuesOf(chains.Visible()), ValuesOf(chains.Hidden()));
    };
    SelectGpuOrSkip();
    const auto on_gpu = swept();
    SelectCpu();
    EXPECT_TRUE(on_gpu == swept()) << rows;
  }
}

TEST_P(RbmSteps, ChainsFollowAModelThatChanges) {
  Rbm model = RandomRbm(70, 30, 0.5F, 3);
  RbmChains chains(model, Bits(20, 70), 1);
  chains.Sweep(model);
  for (const bool of_weights : {false, true}) {
    of_weights ? model.Weights().Scale(-1) : model.HiddenBias().Add(2);
    RbmChains copy = chains;
    chains.Sweep(model);
    copy.Sweep(model);
    EXPECT_TRUE(chains.Hidden().Equal(copy.Hidden()) && chains.Visible().Equal(copy.Visible()));
  }
}

TEST_F(RbmKernelsOnGpu, StepsAndSweepsMakeNoTemporary) {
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
