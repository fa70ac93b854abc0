// Nonlinear functions and their derivatives, against long double.
#include "tests/support/cases.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Layers);

Exact Logistic(Exact x) { return 1 / (1 + std::exp(-x)); }

template <class Real>
struct Function {
  const char* name;
  void (*apply)(CuMatrixBase<Real>&);
  Exact (*exact)(Exact);
};

template <class Real>
std::vector<Function<Real>> Functions() {
  using M = CuMatrixBase<Real>;
  return {
      {"Sigmoid", [](M& y) { y.Sigmoid(y); }, Logistic},
      {"Tanh", [](M& y) { y.Tanh(y); }, [](Exact x) { return std::tanh(x); }},
      {"SoftHinge", [](M& y) { y.SoftHinge(y); },
       [](Exact x) { return x > 50 ? x : std::log1p(std::exp(x)); }},
      {"Exp", [](M& y) { y.ApplyExp(); }, [](Exact x) { return std::exp(x); }},
      {"ExpLimited", [](M& y) { y.ApplyExpLimited(-1, 2); },
       [](Exact x) { return std::exp(std::clamp<Exact>(x, -1, 2)); }},
      {"ExpSpecial", [](M& y) { y.ApplyExpSpecial(); },
       [](Exact x) { return x < 0 ? std::exp(x) : x + 1; }},
      {"Log", [](M& y) { y.ApplyLog(); }, [](Exact x) { return std::log(x); }},
      {"Heaviside", [](M& y) { y.ApplyHeaviside(); }, [](Exact x) -> Exact { return x > 0; }},
      {"Floor", [](M& y) { y.ApplyFloor(1); }, [](Exact x) { return x < 1 ? 1 : x; }},
      {"Ceiling", [](M& y) { y.ApplyCeiling(1); }, [](Exact x) { return x > 1 ? 1 : x; }},
      {"Invert", [](M& y) { y.InvertElements(); }, [](Exact x) { return 1 / x; }},
      {"Replace", [](M& y) { y.ReplaceValue(0, 3); }, [](Exact x) { return x == 0 ? 3 : x; }},
      {"Abs", [](M& y) { y.ApplyAbs(); }, [](Exact x) { return std::abs(x); }},
      {"square", [](M& y) { y.ApplyPow(2); }, [](Exact x) { return x * x; }},
      {"root", [](M& y) { y.ApplyPow(0.5); }, [](Exact x) { return std::sqrt(x); }},
      {"cube", [](M& y) { y.ApplyPow(3); }, [](Exact x) { return x * x * x; }},
      {"PowAbs", [](M& y) { y.ApplyPowAbs(-1, true); }, [](Exact x) { return x == 0 ? 0 : 1 / x; }},
      {"EnsureNonzero", [](M& y) { cu::EnsureNonzero(y, 0.5, &y); },
       [](Exact x) { return std::abs(x) < 0.5 ? (x < 0 ? -0.5 : 0.5) : x; }},
  };
}

TEST_P(Layers, ElementwiseFunctions) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    if (t.rows * t.cols > 20000) return;
    for (const Function<Real>& function : Functions<Real>()) {
      SCOPED_TRACE(function.name);
      function.apply(t.y.view);
      t.y.Expect(0, [&](int32 r, int32 c) { return function.exact(t.y(r, c)); });
    }
  });
}

TEST_P(Layers, ElementwiseFunctionsOverTheWholeRange) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    std::vector<Real> values = {0, 1, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    Exact rising = Limits::denorm_min();
    while (rising < Limits::max()) values.push_back(std::exchange(rising, rising * 1.07));
    for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
    Sample<Real> y(values, values.size(), {0, 0});
    for (const Function<Real>& function : Functions<Real>()) {
      SCOPED_TRACE(function.name);
      function.apply(y.view);
      y.Expect(0, [&](int32, int32 i) { return function.exact(y(i)); });
    }
  });
}

TEST_P(Layers, EachKindOfPowerIsAccurateAndHasTheLimitsOfPow) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    std::vector<Real> values = {0, 1, Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
    for (Exact x = Limits::denorm_min(); x<Limits::max(); x *= x> 0.1 && x < 9 ? 1.0003 : 1.21)
      values.push_back(static_cast<Real>(x));
    for (size_t i = values.size(); i-- > 0;) values.push_back(-values[i]);
    const CuVector<Real> x(SubVector<Real>(values.data(), values.size()));
    CuVector<Real> y(x.Dim());
    const auto expect = [&](const auto& exact_of) {
      const std::vector<Real> results = ValuesOf(y);
      for (size_t i = 0; i < values.size(); ++i) {
        const Exact exact = exact_of(values[i]);
        const Exact allowed = 4 * Limits::epsilon() * std::abs(exact) + Limits::denorm_min();
        ASSERT_TRUE(std::isnan(exact)
                        ? std::isnan(results[i])
                        : results[i] == static_cast<Real>(exact) ||
                              (std::isfinite(exact) && std::abs(results[i] - exact) <= allowed))
            << values[i] << " gives " << results[i] << ", not " << exact;
      }
    };
    for (const Real power : {-3.999, -2.0, -0.5, 0.0, 1e-9, 1.0 / 3, 1.0, 1.7, 3.0, 3.999, 20.5}) {
      SCOPED_TRACE(power);
      y.Pow(x, power);
      expect([&](Exact value) { return std::pow(value, Exact{power}); });
      y.PowAbs(x, power, true);
      expect([&](Exact value) {
        if (value == 0 && power < 0) return Exact{0};
        return (value < 0 ? -1 : 1) * std::pow(std::abs(value), Exact{power});
      });
    }
  });
}

TEST_P(Layers, ElementwiseDerivatives) {
  ForEachCase([](auto& t) {
    const auto diff = t.Another(3), alpha = t.Line(t.cols, 4), beta = t.Line(t.cols, 5);
    const auto slope = [&](int32 r, int32 c) { return t.x(r, c) > 0 ? alpha(c) : beta(c); };
    t.y.view.DiffSigmoid(t.x.view, diff.view);
    t.y.Expect(0, [&](int32 r, int32 c) { return diff(r, c) * t.x(r, c) * (1 - t.x(r, c)); });
    t.y.view.DiffTanh(t.x.view, diff.view);
    t.y.Expect(1, [&](int32 r, int32 c) { return diff(r, c) * (1 - t.x(r, c) * t.x(r, c)); });
    t.y.view.ParametricRelu(t.x.view, alpha.Vector(), beta.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return t.x(r, c) * slope(r, c); });
    t.y.view.DiffParametricRelu(t.x.view, diff.view, alpha.Vector(), beta.Vector());
    t.y.Expect(0, [&](int32 r, int32 c) { return diff(r, c) * slope(r, c); });

    cu::RegularizeL1(&t.y.view, &t.x.view, 0.25, 0.5);
    const auto pulled = [&](int32 r, int32 c) {
      return t.y(r, c) - std::copysign(0.25L, t.y(r, c));
    };
    const auto stays = [&](int32 r, int32 c) {
      return (pulled(r, c) - t.x(r, c) / 2) * t.y(r, c) > 0;
    };
    t.y.Expect(1, [&](int32 r, int32 c) { return stays(r, c) ? pulled(r, c) : 0; });
    t.x.Expect(0, [&](int32 r, int32 c) { return stays(r, c) ? t.x(r, c) : 0; });
  });
}

TEST_P(Layers, SoftMaxAndItsDerivatives) {
  ForEachCase([](auto& t) {
    const auto sums =
        RowSums(t.rows, t.cols, [&](int32 r, int32 c) { return std::exp(t.y(r, c)); });
    t.y.view.ApplySoftMaxPerRow();
    t.y.Expect(1e-3, [&](int32 r, int32 c) { return std::exp(t.y(r, c)) / sums[r]; });
    t.y.view.ApplyLogSoftMaxPerRow();
    t.y.Expect(1, [&](int32 r, int32 c) { return t.y(r, c) - std::log(sums[r]); });
    t.y.view.Row(0).ApplySoftMax();
    t.y.Expect(1e-3,
               [&](int32 r, int32 c) { return r > 0 ? t.y(r, c) : std::exp(t.y(c)) / sums[0]; });
    t.y.view.Row(0).ApplyLogSoftMax();
    t.y.Expect(1, [&](int32 r, int32 c) { return t.y(r, c) - (r > 0 ? 0 : std::log(sums[0])); });

    const auto dots =
        RowSums(t.rows, t.cols, [&](int32 r, int32 c) { return t.x(r, c) * t.y(r, c); });
    t.y.view.DiffSoftmaxPerRow(t.x.view, t.y.view);
    t.y.Expect(4 * t.ScaleOfSum(t.cols),
               [&](int32 r, int32 c) { return t.x(r, c) * (t.y(r, c) - dots[r]); });
    const auto diffs = RowSums(t.rows, t.cols, [&](int32 r, int32 c) { return t.y(r, c); });
    t.y.view.DiffLogSoftmaxPerRow(t.x.view, t.y.view);
    t.y.Expect(8 * t.ScaleOfSum(t.cols),
               [&](int32 r, int32 c) { return t.y(r, c) - std::exp(t.x(r, c)) * diffs[r]; });
  });
}

TEST_P(Layers, SoftMaxOfExtremes) {
  const std::vector<float> extremes = {1e30F, 1e30F, -INFINITY, 0, 1, NAN, 2, 3};
  CuMatrix<float> matrix(AsMatrix(extremes, 4)), logs(2, 4);
  logs.LogSoftMaxPerRow(matrix);
  matrix.ApplySoftMaxPerRow();
  const std::vector<Exact> expected_logs = {-std::log(2.0L), -std::log(2.0L), -INFINITY, -1e30F};
  ExpectNear(ValuesOf(logs), 4, 0,
             [&](int32 r, int32 c) { return r == 0 ? expected_logs[c] : NAN; });
  ExpectNear(ValuesOf(matrix), 4, 0,
             [&](int32 r, int32 c) { return r == 0 ? std::exp(expected_logs[c]) : NAN; });
}

TEST_P(Layers, NormalizePerRowAndItsDerivative) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    const auto squares =
        RowSums(t.rows, t.cols, [&](int32 r, int32 c) { return t.x(r, c) * t.x(r, c); });
    const auto rms = [&](int32 r) { return std::sqrt(squares[r] / t.cols); };
    for (const bool with_log : {false, true}) {
      Sample<Real> y(t.rows, t.cols + with_log, t.margins, 3);
      cu::NormalizePerRow(t.x.view, 2, with_log, &y.view);
      y.Expect(1, [&](int32 r, int32 c) {
        return c < t.cols ? 2 * t.x(r, c) / rms(r) : std::log(rms(r));
      });

      const auto dots =
          RowSums(t.rows, t.cols, [&](int32 r, int32 c) { return t.x(r, c) * y(r, c); });
      const auto gradient = [&](int32 r, int32 c) {
        const Exact through_rms = (with_log ? y(r, t.cols) : 0) - 2 * dots[r] / rms(r);
        return 2 * y(r, c) / rms(r) + through_rms * t.x(r, c) / squares[r];
      };
      cu::DiffNormalizePerRow(t.x.view, y.view, 2, with_log, &t.y.view);
      t.y.Expect(30, [&](int32 r, int32 c) { return t.y(r, c) + gradient(r, c); });
      CuSubMatrix<Real> in_place = y.view.ColRange(0, t.cols);
      cu::DiffNormalizePerRow(t.x.view, y.view, 2, with_log, &in_place);
      y.Expect(30, [&](int32 r, int32 c) { return c < t.cols ? gradient(r, c) : y(r, c); });
    }
  });
  CuMatrix<float> zeros(1, 3), normalized(1, 4);
  cu::NormalizePerRow(zeros, 1, true, &normalized);
  ExpectNear(ValuesOf(normalized), 4, 0, [](int32, int32 c) { return c < 3 ? 0 : -33 * M_LN2; });
}

template <class Real>
void CheckGroupNorms(Case<Real>& t, Sample<Real>& wide, const Sample<Real>& x, Exact p) {
  SCOPED_TRACE(p);
  const auto norm = [&](int32 r, int32 g) {
    if (std::isinf(p))
      return std::max(
          {std::abs(x(r, 3 * g)), std::abs(x(r, 3 * g + 1)), std::abs(x(r, 3 * g + 2))});
    return std::pow(SumTo(3, [&](int32 k) { return std::pow(std::abs(x(r, 3 * g + k)), p); }),
                    1 / p);
  };
  const auto slope = [&](int32 r, int32 c) {
    return std::copysign(std::pow(std::abs(x(r, c)) / norm(r, c / 3), p - 1), x(r, c));
  };
  t.y.view.GroupPnorm(x.view, p);
  wide.view.GroupPnormDeriv(x.view, t.y.view, p);
  wide.Expect(1, slope);
  wide.view.DiffGroupPnorm(x.view, t.y.view, t.x.view, p);
  wide.Expect(4, [&](int32 r, int32 c) { return slope(r, c) * t.x(r, c / 3); });
  t.y.Expect(0, norm);
}

TEST_P(Layers, EachColumnFindsItsGroupAtAnySize) {
  for (const int32 size : {1, 2, 3, 4, 7, 10, 64, 641, 65537}) {
    const int32 groups = 4 * (60000 / size + 1);
    std::vector<float> numbers(2 * groups), expected;
    for (int32 g = 0; g < 2 * groups; ++g)
      expected.insert(expected.end(), size, numbers[g] = static_cast<float>(g));
    CuMatrix<float> y(2, groups * size);
    y.Set(1);
    y.MulRowsGroupMat(CuMatrix<float>(AsMatrix(numbers, groups)));
    EXPECT_TRUE(ValuesOf(y) == expected) << size;
  }
}

TEST_P(Layers, Groups) {
  ForEachCase([]<class Real>(Case<Real>& t) {
    if (t.rows * t.cols > 1000) return;
    Sample<Real> wide(t.rows, 3 * t.cols, t.margins, 3), x(t.rows, 3 * t.cols, t.margins, 4);
    const auto max = [&](int32 r, int32 g) {
      return std::max({x(r, 3 * g), x(r, 3 * g + 1), x(r, 3 * g + 2)});
    };
    t.y.view.GroupMax(x.view);
    wide.view.GroupMaxDeriv(x.view, t.y.view);
    wide.view.MulRowsGroupMat(t.x.view);
    wide.Expect(0, [&](int32 r, int32 c) { return x(r, c) == max(r, c / 3) ? t.x(r, c / 3) : 0; });
    t.y.Expect(0, max);
    for (const Exact p : {0.5L, 1.0L, 2.0L, 3.5L, HUGE_VALL}) CheckGroupNorms(t, wide, x, p);
  });
  const std::vector<double> extremes = {3e200, -4e200, 3e-200, 4e-200, 0, 0, 0, 7};
  CuMatrix<double> x(AsMatrix(extremes, 8)), norms(1, 4);
  norms.GroupPnorm(x, 2);
  ExpectNear(ValuesOf(norms), 4, 0, [](int32, int32 g) {
    return std::array{5e200, 5e-200, 0.0, 7.0}[g];
  });
  norms.GroupPnorm(x, 0);
  EXPECT_EQ(ValuesOf(norms), (std::vector<double>{2, 2, 0, 1}));
}

}  // namespace
}  // namespace kaldi::test
