// What every fill promises, for the further distributions.
#include "tests/support/further-distributions.h"

#include "tests/support/expressions.h"
#include "tests/support/hashes.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(FurtherDistributions);

constexpr int32 kRows = 9, kCols = 301;

template <class Real>
PlacedInputs<Real> InputsOf(DistributionId distribution) {
  return {FurtherInputs<Real>(distribution, kRows * kCols), kCols};
}

TEST_P(FurtherDistributions, HaveTheRecordedBits) {
  ExpectRecordedHashes(
      "further-distribution-hashes.txt", [](RandEngine engine, NamedHashes* hashes) {
        InBothPrecisions([&]<class Real>(Real) {
          for (const FurtherDistribution& one : kFurtherDistributions) {
            CuRand<Real> rand(21, engine);
            AddToHash(InputsOf<Real>(one.distribution).Filled(one.distribution, rand),
                      &HashFor<Real>(engine, one.name, hashes));
          }
        });
      });
}

TEST_P(FurtherDistributions, AreTheSameByNameAndInAView) {
  InBothPrecisions([]<class Real>(Real) {
    for (const FurtherDistribution& one : kFurtherDistributions) {
      const PlacedInputs<Real> inputs = InputsOf<Real>(one.distribution);
      const CuMatrix<Real>* ordered[] = {&inputs.x, &inputs.y, &inputs.z};
      NamedParameters<Real> named;
      for (const DistributionParameter& parameter : DistributionNamed(one.name).parameters)
        named.emplace(parameter.name, *ordered[named.size()]);
      CuRand<Real> rand(3), other(3);
      CuMatrix<Real> wider(kRows, kCols + 2);
      CuSubMatrix<Real> view = wider.ColRange(1, kCols);
      FillByName(one.name, named, &rand, &view);
      EXPECT_EQ(ValuesOf(view), inputs.Filled(one.distribution, other)) << one.name;
    }
  });
}

TEST_P(FurtherDistributions, AreTheSameInFormulas) {
  InBothPrecisions([]<class Real>(Real) {
    for (const RandEngine engine : kEngines) {
      CuRand<Real> rand({5, engine, 600}), reference({5, engine, 600});
      for (const FurtherDistribution& one : kFurtherDistributions) {
        const PlacedInputs<Real> in = InputsOf<Real>(one.distribution);
        const expr::Expr draw = expr::Formula(one.formula)({{"x", in.x}, {"y", in.y}, {"z", in.z}});
        CuMatrix<Real> first(kRows, kCols), second(kRows, kCols);
        const auto by_operators = [&, &x = in.x, &y = in.y, &z = in.z] {
#define CUMATRIX_FUNCTION(Name, name, formula, ...) \
  if (one.distribution == DistributionId::k##Name) return expr::Name(__VA_ARGS__);
          CUMATRIX_FURTHER(CUMATRIX_FUNCTION)
          return expr::Expr();
        };
        expr::Evaluate({{&first, by_operators()}, {&second, draw}}, &rand);
        EXPECT_EQ(ValuesOf(first), in.Filled(one.distribution, reference)) << one.name;
        EXPECT_EQ(ValuesOf(second), in.Filled(one.distribution, reference)) << one.formula;
      }
    }
  });
}

TEST_P(FurtherDistributions, ShardsAddUp) {
  InBothPrecisions([]<class Real>(Real) {
    for (const FurtherDistribution& one : kFurtherDistributions) {
      const PlacedInputs<Real> in = InputsOf<Real>(one.distribution);
      CuMatrix<Real> joined(kRows, kCols);
      for (const auto& [first, rows] : {std::pair{0, 3}, {3, 0}, {3, 6}}) {
        CuRand<Real> rand(4, RandEngine::kPhilox);
        rand.SetFirstElement(first * kCols);
        CuSubMatrix<Real> shard = joined.RowRange(first, rows);
        FillFurther<Real>(one.distribution, rand, &shard, in.x.RowRange(first, rows),
                          in.y.RowRange(first, rows), in.z.RowRange(first, rows));
      }
      CuRand<Real> whole(4, RandEngine::kPhilox);
      EXPECT_EQ(ValuesOf(joined), in.Filled(one.distribution, whole)) << one.name;
    }
  });
}

struct Numbers {
  DistributionId distribution;
  std::array<double, 3> given;
};

template <class Real>
std::vector<Real> FilledFrom(const Numbers& numbers, bool as_elements) {
  CuMatrix<Real> target(1, 200), all(3, 200);
  for (int32 i = 0; i < 3; ++i) all.Row(i).Set(static_cast<Real>(numbers.given[i]));
  const auto given = [&](int32 i) {
    return as_elements ? RandParameter<Real>(all.RowRange(i, 1)) : numbers.given[i];
  };
  CuRand<Real> rand(6);
  FillFurther<Real>(numbers.distribution, rand, &target, given(0), given(1), given(2));
  return ValuesOf(target);
}

TEST_P(FurtherDistributions, RefuseBadNumbersAndGiveNanForBadElements) {
  const std::pair<Numbers, const char*> cases[] = {
      {{DistributionId::kLaplace, {0, -1}},
       "RandLaplace: scale must be finite and 0 or more, not -1"},
      {{DistributionId::kLogistic, {NAN, 1}}, "loc must be finite"},
      {{DistributionId::kGumbel, {0, INFINITY}}, "scale must be finite"},
      {{DistributionId::kCauchy, {INFINITY, 1}}, "loc must be finite"},
      {{DistributionId::kWeibull, {-1}}, "a must be"},
      {{DistributionId::kPareto, {0}}, "a must be finite and above 0"},
      {{DistributionId::kPowerLaw, {0}}, "a must be finite and above 0"},
      {{DistributionId::kRayleigh, {-1}}, "scale must be"},
      {{DistributionId::kTriangular, {2, 1, 3}}, "mode (1) is below left (2)"},
      {{DistributionId::kTriangular, {0, 4, 3}}, "right (3) is below mode (4)"},
      {{DistributionId::kChiSquare, {0}}, "df must be"},
      {{DistributionId::kNoncentralChiSquare, {1, -1}}, "nonc must be"},
      {{DistributionId::kStudentT, {-2}}, "df must be"},
      {{DistributionId::kF, {1, 0}}, "dfden must be"},
      {{DistributionId::kNoncentralF, {0, 1, 1}}, "dfnum must be"},
      {{DistributionId::kWald, {0, 1}}, "mean must be"},
      {{DistributionId::kVonMises, {0, -1}}, "kappa must be"},
      {{DistributionId::kVonMises, {1e20, 1}}, "mu must be from -2^"},
      {{DistributionId::kGeometric, {0}}, "p must be above 0 and at most 1"},
      {{DistributionId::kNegativeBinomial, {0, 0.5}}, "n must be"},
      {{DistributionId::kNegativeBinomial, {1, 1e-15}},
       "must be at most 9e15, but n is 1 and p is"},
      {{DistributionId::kHypergeometric, {2.5, 1, 1}}, "ngood must be a whole number"},
      {{DistributionId::kHypergeometric, {3, 2, 6}}, "but ngood is 3, nbad is 2 and nsample is 6"},
      {{DistributionId::kZipf, {1}}, "a must be finite and above 1"},
      {{DistributionId::kLogSeries, {1}}, "p must be 0 or more and below 1"}};
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& bad : cases) {
      EXPECT_TRUE(FailsWith([&] { FilledFrom<Real>(bad.first, false); }, {bad.second}));
      EXPECT_TRUE(HaveSameBits(FilledFrom<Real>(bad.first, true), std::vector<Real>(200, NAN)))
          << bad.second;
    }
    for (const FurtherDistribution& one : kFurtherDistributions) {
      PlacedInputs<Real> inputs = InputsOf<Real>(one.distribution);
      CuRand<Real> rand(8), other(8);
      std::vector<Real> wanted = inputs.Filled(one.distribution, rand);
      inputs.x(1, 5) = wanted[kCols + 5] = NAN;
      EXPECT_TRUE(HaveSameBits(inputs.Filled(one.distribution, other), wanted)) << one.name;
    }
  });
}

TEST_P(FurtherDistributions, TakeTheEdgesOfTheirRanges) {
  const std::pair<Numbers, double> cases[] = {{{DistributionId::kLaplace, {3, 0}}, 3},
                                              {{DistributionId::kLogistic, {3, 0}}, 3},
                                              {{DistributionId::kGumbel, {3, 0}}, 3},
                                              {{DistributionId::kCauchy, {3, 0}}, 3},
                                              {{DistributionId::kWeibull, {0}}, 0},
                                              {{DistributionId::kRayleigh, {0}}, 0},
                                              {{DistributionId::kTriangular, {2, 2, 2}}, 2},
                                              {{DistributionId::kGeometric, {1}}, 1},
                                              {{DistributionId::kNegativeBinomial, {5, 1}}, 0},
                                              {{DistributionId::kHypergeometric, {0, 0, 0}}, 0},
                                              {{DistributionId::kHypergeometric, {9, 0, 4}}, 4},
                                              {{DistributionId::kHypergeometric, {0, 9, 4}}, 0},
                                              {{DistributionId::kHypergeometric, {4, 9, 13}}, 4},
                                              {{DistributionId::kZipf, {1e30}}, 1},
                                              {{DistributionId::kLogSeries, {0}}, 1}};
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& [numbers, value] : cases)
      EXPECT_EQ(FilledFrom<Real>(numbers, false), std::vector<Real>(200, value))
          << static_cast<int>(numbers.distribution);
  });
}

TEST(FurtherFormulas, HaveNumPysDefaultsAndLeaveTheNameFFree) {
  const auto values = [](const char* text) {
    CuRand<double> rand(2);
    return Evaluated<double>(expr::Formula(text)({{"f", 3}}), &rand);
  };
  EXPECT_EQ(values("laplace(size=9) + logistic(size=9) + gumbel(size=9) + rayleigh(size=9)"),
            values("laplace(0, 1, 9) + logistic(0, 1, 9) + gumbel(0, 1, 9) + rayleigh(1, 9)"));
  EXPECT_EQ(values("np.random.standard_cauchy(9)"), values("cauchy(0, 1, 9)"));
  EXPECT_EQ(values("f(f, 4, 9) * f"), values("f(3, 4, 9) * 3"));
  EXPECT_EQ(values("f = f(2, 4, 9); f + 1"), values("f(2, 4, 9) + 1"));
  EXPECT_TRUE(FailsWith([&] { values("wald(1)"); }, {"wald needs 'scale'"}));
  EXPECT_TRUE(FailsWith([&] { values("hypergeometric(3, 2, 6, 9)"); }, {"nsample is 6"}));
}

TEST(FurtherFormulas, KeepATriangularDrawWithinItsBoundsInAShorterReal) {
  std::vector<Float16> halves(5000);
  expr::Evaluate(expr::View(halves), expr::Triangular(1.0001, 1.002, 1.0029));
  EXPECT_EQ(expr::EvaluateNumber(Min(expr::Expr(halves))), 1 + 0x1p-10);
  EXPECT_EQ(expr::EvaluateNumber(Max(expr::Expr(halves))), 1 + 0x1p-9);
}

}  // namespace
}  // namespace kaldi::test
