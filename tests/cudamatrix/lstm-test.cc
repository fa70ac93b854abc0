// The LSTM step against its equations, and its derivative against differences of those.
#include <array>

#include "tests/support/cases.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Lstm);

// A cell's five inputs, three peephole weights and three masks.
using Cell = std::array<Exact, 11>;
// The five nonlinearities, the new state and the output.
std::array<Exact, 7> Step(const Cell& v) {
  const auto sigmoid = [](Exact x) { return 1 / (1 + std::exp(-x)); };
  const Exact i = sigmoid(v[0] + v[5] * v[4]), f = sigmoid(v[1] + v[6] * v[4]), g = std::tanh(v[2]);
  const Exact c = v[9] * f * v[4] + v[8] * i * g, o = sigmoid(v[3] + v[7] * c);
  return {i, f, g, o, std::tanh(c), c, v[10] * o * std::tanh(c)};
}

template <class Real>
struct Batch {
  int32 rows, cells, masks;
  Sample<Real> input{rows, 5 * cells + masks, {1, 2}, 1}, params{3, cells, {1, 2}, 2},
      output{rows, 2 * cells, {1, 2}, 3};

  Cell At(int32 r, int32 c) const {
    Cell cell;
    for (int k = 0; k < 5; ++k) cell[k] = input(r, k * cells + c);
    for (int k = 0; k < 3; ++k) {
      cell[5 + k] = params(k, c);
      cell[8 + k] = masks > 0 ? input(r, 5 * cells + k) : 1;
    }
    return cell;
  }

  // The objective is the outputs, weighted by the first values of `output`.
  Exact Gradient(int32 r, int32 c, int k) const {
    constexpr Exact kStep = 1e-7;
    const auto objective = [&](Exact shift) {
      Cell cell = At(r, c);
      cell[k] += shift;
      const auto step = Step(cell);
      return output(r, c) * step[5] + output(r, cells + c) * step[6];
    };
    return (objective(kStep) - objective(-kStep)) / (2 * kStep);
  }
};

template <class Real>
void CheckBatch(Batch<Real> b) {
  // Masks and weights of up to 4 magnify rounding, and the differences are good to about 1e-10.
  const Exact scale = std::is_same_v<Real, float> ? 300 : 1e6;
  cu::ComputeLstmNonlinearity(b.input.view, b.params.view, &b.output.view);
  b.output.Expect(100,
                  [&](int32 r, int32 c) { return Step(b.At(r, c % b.cells))[5 + c / b.cells]; });

  Sample<Real> input_diff(b.rows, 5 * b.cells + b.masks, {4, 4}, 4),
      params_diff(3, b.cells, {4, 4}, 5);
  Sample<double> values(5, b.cells, {4, 4}, 6), slopes(5, b.cells, {4, 4}, 7);
  CuMatrix<Real> repairs(5, b.cells);
  cu::BackpropLstmNonlinearity(b.input.view, b.params.view, b.output.view, slopes.view,
                               CuVector<Real>(10), 0, &input_diff.view, &params_diff.view,
                               &values.view, &slopes.view, &repairs);
  input_diff.Expect(scale, [&](int32 r, int32 c) {
    return c < 5 * b.cells ? b.Gradient(r, c % b.cells, c / b.cells) : input_diff(r, c);
  });
  params_diff.Expect(scale * std::sqrt(b.rows), [&](int32 k, int32 c) {
    return SumTo(b.rows, [&](int32 r) { return b.Gradient(r, c, 5 + k); });
  });
  ExpectNear(ValuesOf(repairs), b.cells, 0,
             [&](int32 k, int32 c) { return slopes(k, c) < 0 ? b.rows : 0; });
  const Exact sum_scale = b.rows * (std::is_same_v<Real, float> ? 1e10 : 10);
  values.Expect(sum_scale, [&](int32 k, int32 c) {
    return values(k, c) + SumTo(b.rows, [&](int32 r) { return Step(b.At(r, c))[k]; });
  });
  slopes.Expect(sum_scale, [&](int32 k, int32 c) {
    return slopes(k, c) + SumTo(b.rows, [&](int32 r) {
             const Exact value = Step(b.At(r, c))[k];
             return k == 2 || k == 4 ? 1 - value * value : value * (1 - value);
           });
  });
}

TEST_P(Lstm, MatchesItsEquations) {
  InBothPrecisions([]<class Real>(Real) {
    CheckBatch<Real>({1, 1, 0});
    CheckBatch<Real>({7, 300, 3});
    CheckBatch<Real>({4200, 2, 0});
  });
}

TEST_P(Lstm, SelfRepairPullsOnlyUnitsBelowTheirThreshold) {
  Matrix<double> input(1, 10), params(3, 2), output_diff(1, 4), slope_sums(5, 2), input_diff(1, 10);
  input.ColRange(4, 2).Set(1);  // The candidates.
  slope_sums(2, 0) = 0.99;
  slope_sums(2, 1) = 1.01;
  Vector<double> config(10);
  config(2) = 0.1;
  config(7) = 0.5;
  cu::CpuBackpropLstmNonlinearity(input, params, output_diff, slope_sums, config, 9, &input_diff,
                                  nullptr, nullptr, nullptr, nullptr);
  CuMatrix<double> on_device(1, 10);
  cu::BackpropLstmNonlinearity(CuMatrix<double>(input), CuMatrix<double>(params),
                               CuMatrix<double>(output_diff), CuMatrix<double>(slope_sums),
                               CuVector<double>(config), 9, &on_device, nullptr, nullptr, nullptr,
                               nullptr);
  for (const auto& values : {ValuesOf(input_diff), ValuesOf(on_device)}) {
    ExpectNear(values, 10, 0, [](int32, int32 c) { return c == 4 ? -std::tanh(1.0L) / 2 : 0; });
  }
}

TEST_P(Lstm, RefusesWrongShapesAndOverlap) {
  CuMatrix<float> input(2, 10), params(3, 2), output(2, 4);
  CuSubMatrix<float> inside = input.ColRange(0, 4);
  EXPECT_TRUE(FailsWith([&] { cu::ComputeLstmNonlinearity(input.ColRange(0, 9), params, &output); },
                        {"2 x 9", "5 columns per cell"}));
  EXPECT_TRUE(FailsWith([&] { cu::ComputeLstmNonlinearity(input, output, &params); },
                        {"params", "2 x 4", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { cu::ComputeLstmNonlinearity(input, params, &inside); }, {"overlap"}));
}

}  // namespace
}  // namespace kaldi::test
