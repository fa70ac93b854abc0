// The further distributions against their distribution functions in long double, on both sides of
// every switch of method and at extreme parameters.
#include <numbers>
#include <numeric>

#include "cudamatrix/distributions.h"
#include "tests/support/support.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(FurtherFit);

using Long = long double;
using Numbers = std::vector<Long>;
using Cdf = std::function<Long(Long)>;
constexpr Long kPi = std::numbers::pi_v<Long>;

template <class Real>
std::vector<double> DrawsOf(const Distribution& distribution, const Numbers& numbers, uint64 seed,
                            int32 count) {
  NamedParameters<Real> parameters;
  for (size_t i = 0; i < numbers.size(); ++i)
    parameters.emplace(distribution.parameters[i].name, numbers[i]);
  CuRand<Real> rand(seed, kEngines[seed % 2]);
  CuVector<Real> draws(count, kUndefined);
  FillByName(distribution.name, parameters, &rand, &draws);
  const std::vector<Real> values = ValuesOf(draws);
  return {values.begin(), values.end()};
}

/// Quantiles of other draws, closer together in the tails. Denormals are too coarse to be edges.
std::vector<double> EdgesAmong(std::vector<double> draws, bool are_counts) {
  std::ranges::sort(draws);
  std::vector<double> edges;
  for (size_t place = 2; place < draws.size() / 2; place += std::min<size_t>(place, 100))
    edges.insert(edges.end(), {draws[place], draws[draws.size() - place]});
  std::erase_if(edges,
                [&](double x) { return std::isinf(x) || (!are_counts && std::abs(x) < 1e-36); });
  std::ranges::sort(edges);
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

template <class Real>
void ExpectFitsIn(const Distribution& distribution, Numbers numbers, uint64 seed,
                  const std::function<Cdf(const Numbers&)>& theory) {
  SCOPED_TRACE(distribution.name + (sizeof(Real) == 4 ? " in float " : " in double ") +
               testing::PrintToString(numbers));
  for (Long& number : numbers) number = static_cast<Real>(number);
  const bool are_counts = distribution.range == Distribution::kWholeNumbers;
  const Cdf cdf = theory(numbers);
  const auto up_to_rounding = [&](double edge) {
    const Long last = (Long{edge} + std::nextafter(static_cast<Real>(edge), Real{INFINITY})) / 2;
    return cdf(are_counts ? std::floor(last) : last);
  };
  const std::vector<double> edges =
      EdgesAmong(DrawsOf<Real>(distribution, numbers, seed + 1000, 4096), are_counts);
  const std::vector<double> draws = DrawsOf<Real>(distribution, numbers, seed, 1 << 17);
  ASSERT_GE(edges.size(), 2U);
  EXPECT_LT(ChiSquareScore(draws, edges, up_to_rounding), kScoreLimit);
  EXPECT_TRUE(!are_counts ||
              std::ranges::all_of(draws, [](double k) { return std::floor(k) == k; }));
}

void ExpectFits(const char* name, const std::vector<Numbers>& in_both,
                const std::vector<Numbers>& in_double,
                const std::function<Cdf(const Numbers&)>& theory) {
  uint64 seed = 0;
  for (const Numbers& numbers : in_both)
    ExpectFitsIn<float>(DistributionNamed(name), numbers, ++seed, theory);
  for (const auto* cases : {&in_both, &in_double}) {
    for (const Numbers& numbers : *cases)
      ExpectFitsIn<double>(DistributionNamed(name), numbers, ++seed, theory);
  }
}

// A theory whose function is one expression in x and the parameters p.
#define CUMATRIX_CDF(...) \
  [](const Numbers& p) -> Cdf { return [p](Long x) -> Long { return __VA_ARGS__; }; }

TEST_P(FurtherFit, DistributionsOfLocationAndScale) {
  const auto expect = [](const char* name, Long (*standard)(Long)) {
    ExpectFits(name, {{0, 1}, {-7, 0.01}, {3e38, 1e38}}, {{1e-300, 1e300}},
               [=](const Numbers& p) -> Cdf {
                 return [=](Long x) { return standard((x - p[0]) / p[1]); };
               });
  };
  expect("laplace", [](Long z) { return z < 0 ? std::exp(z) / 2 : 1 - std::exp(-z) / 2; });
  expect("logistic", [](Long z) { return 1 / (1 + std::exp(-z)); });
  expect("gumbel", [](Long z) { return std::exp(-std::exp(-z)); });
  expect("cauchy", [](Long z) { return 0.5L + std::atan(z) / kPi; });
}

TEST_P(FurtherFit, DistributionsOfOneShape) {
  ExpectFits("weibull", {{0.01}, {1}, {2.5}, {1000}}, {{1e12}},
             CUMATRIX_CDF(-std::expm1(-std::pow(x, p[0]))));
  ExpectFits("pareto", {{0.01}, {3}, {1e30}}, {{1e-3}},
             CUMATRIX_CDF(-std::expm1(-p[0] * std::log1p(x))));
  ExpectFits("power-law", {{0.01}, {1}, {1000}}, {{1e12}}, CUMATRIX_CDF(std::pow(x, p[0])));
  ExpectFits("rayleigh", {{1}, {1e-30}, {2e38}}, {},
             CUMATRIX_CDF(-std::expm1(-x * x / (2 * p[0] * p[0]))));
}

TEST_P(FurtherFit, Triangular) {
  ExpectFits(
      "triangular", {{-3, 1, 9}, {0, 0, 1}, {-1, 0, 0}, {-3e38, 1e38, 3e38}},
      {{-1.7e308, -1e308, 1.7e308}},
      CUMATRIX_CDF(x < p[1] ? (x - p[0]) * (x - p[0]) / ((p[2] - p[0]) * (p[1] - p[0]))
                            : 1 - (p[2] - x) * (p[2] - x) / ((p[2] - p[0]) * (p[2] - p[1]))));
}

/// That a chi-square of `above` degrees is at most `ratio` times one of `below`.
Long RatioCdf(Long above, Long below, Long ratio) {
  return ratio < 1 ? BetaCdf(above / 2, below / 2, ratio / (1 + ratio))
                   : 1 - BetaCdf(below / 2, above / 2, 1 / (1 + ratio));
}

/// The mean of term(the degrees that noncentrality adds).
Long OverAddedDegrees(Long nonc, const Cdf& term) {
  if (nonc == 0) return term(0);
  const CountTheory arrivals = CountTheory::Poisson(static_cast<double>(nonc / 2));
  Long sum = 0;
  for (double k = arrivals.first; k <= arrivals.last; ++k) sum += arrivals.Mass(k) * term(2 * k);
  return sum;
}

TEST_P(FurtherFit, ChiSquares) {
  ExpectFits("chisquare", {{0.02}, {1.99}, {2}, {7}, {1e5}}, {{1e18}},
             CUMATRIX_CDF(GammaCdf(p[0] / 2, x / 2)));
  ExpectFits("noncentral-chisquare", {{0.02, 0.5}, {1, 3}, {2.01, 1e-3}, {3, 0}, {7, 100}}, {},
             CUMATRIX_CDF(OverAddedDegrees(
                 p[1], [&](Long more) { return GammaCdf((p[0] + more) / 2, x / 2); })));
  // One degree is the square of a normal.
  ExpectFits("noncentral-chisquare", {{1, 1e6}}, {{1, 1e20}},
             CUMATRIX_CDF(NormalTail(std::sqrt(p[1]) - std::sqrt(x))));
}

TEST_P(FurtherFit, StudentsT) {
  ExpectFits("standard-t", {{0.01}, {0.5}, {1}, {4}, {300}}, {{1e-3}},
             CUMATRIX_CDF(0.5L + std::copysign(RatioCdf(1, p[0], x * x / p[0]), x) / 2));
  ExpectFits("standard-t", {{1e20}, {3e38}}, {{1e308}}, CUMATRIX_CDF(NormalTail(-x)));
}

TEST_P(FurtherFit, F) {
  ExpectFits("f", {{0.02, 0.03}, {1.99, 2}, {2, 1.99}, {2, 2}, {5, 0.1}, {30, 70}, {1e4, 2e4}},
             {{1e-3, 2e-3}}, CUMATRIX_CDF(RatioCdf(p[0], p[1], x * p[0] / p[1])));
  ExpectFits("f", {{5, 3e38}}, {{0.5, 1e308}}, CUMATRIX_CDF(GammaCdf(p[0] / 2, x * p[0] / 2)));
  ExpectFits("noncentral-f", {{0.05, 0.1, 1}, {5, 1.99, 3}, {1.5, 2, 0}, {30, 70, 20}}, {},
             CUMATRIX_CDF(OverAddedDegrees(
                 p[2], [&](Long more) { return RatioCdf(p[0] + more, p[1], x * p[0] / p[1]); })));
}

TEST_P(FurtherFit, Wald) {
  ExpectFits(
      "wald", {{1, 1}, {2, 5000}, {1e4, 1}, {1e17, 1e-2}, {1e19, 1}, {1e30, 1e-30}},
      {{1e300, 1e-30}},
      CUMATRIX_CDF(NormalTail(std::sqrt(p[1] / x) * (1 - x / p[0])) +
                   std::exp(2 * p[1] / p[0]) * NormalTail(std::sqrt(p[1] / x) * (1 + x / p[0]))));
}

/// The integral of the density from 0, by Simpson's rule. It goes on rising past a half turn.
Long VonMisesIntegral(Long kappa, Long angle) {
  const auto integral = [&](Long end) {
    constexpr int kSteps = 200;
    const Long step = std::copysign(std::min(std::abs(end), 12 / std::sqrt(kappa)), end) / kSteps;
    Long sum = 0;
    for (int i = 0; i <= kSteps; ++i) {
      const Long sine = std::sin(i * step / 2);
      sum += (i % kSteps == 0 ? 1 : 2 + i % 2 * 2) * std::exp(-2 * kappa * sine * sine);
    }
    return sum * step;
  };
  const Long turns = std::round(angle / (2 * kPi));
  return turns + integral(angle - 2 * kPi * turns) / (2 * integral(kPi));
}

TEST_P(FurtherFit, VonMises) {
  ExpectFits("vonmises", {{1, 0}, {0, 1e-9}, {-2, 0.5}, {3, 4}, {1e6, 2}, {0.1, 1e4}, {0, 3e38}},
             {{1e12, 30}, {0, 1e60}},
             CUMATRIX_CDF(VonMisesIntegral(p[1], x - p[0]) - VonMisesIntegral(p[1], -kPi - p[0])));
}

/// Of the counts from `first` to `last`, where ratio(k) is the mass of k + 1 over that of k.
Cdf CdfOfRatios(Long first, Long last, const Cdf& ratio) {
  Numbers sums{1};
  for (Long k = first, mass = 1; k < last; ++k) sums.push_back(sums.back() + (mass *= ratio(k)));
  return [=](Long k) { return sums.at(static_cast<size_t>(k - first)) / sums.back(); };
}

TEST_P(FurtherFit, GeometricAndNegativeBinomial) {
  ExpectFits("geometric", {{0.9}, {0.3}, {1e-4}, {1e-8}, {1e-38}}, {{1e-300}},
             CUMATRIX_CDF(-std::expm1(x * std::log1p(-p[0]))));
  // The Poisson's mean straddles 20 in the first three.
  ExpectFits("negative-binomial",
             {{5, 0.2}, {100, 0.83}, {1e6, 0.99998}, {0.02, 0.01}, {2, 0.9}, {1e4, 0.5}}, {},
             [](const Numbers& p) {
               return CdfOfRatios(0, 3e4,
                                  [&](Long k) { return (p[0] + k) * (1 - p[1]) / (k + 1); });
             });
  ExpectFits("negative-binomial", {{3, 1e-13}}, {}, CUMATRIX_CDF(GammaCdf(p[0], x * p[1])));
}

TEST_P(FurtherFit, Hypergeometric) {
  ExpectFits("hypergeometric",
             {{5, 7, 4},
              {7, 5, 9},
              {1, 1, 1},
              {40, 40, 40},
              {41, 41, 41},
              {900, 100, 799},
              {900, 100, 800},
              {100, 1e5, 3e4},
              {1e4, 2e4, 5e3},
              {0x1p24, 0x1p24, 0x1p24},
              {3, 0x1p24, 1e7}},
             {{4e15, 5e15, 30}, {4e15, 5e15, 100}, {1e8, 8e15, 1e8}, {50, 8e15, 7e15}},
             [](const Numbers& p) {
               const Long mean = p[0] * p[2] / (p[0] + p[1]), reach = 8 * std::sqrt(mean) + 30;
               return CdfOfRatios(std::max({0.0L, p[2] - p[1], std::floor(mean - reach)}),
                                  std::min({p[0], p[2], mean + reach}), [&](Long k) {
                                    return (p[0] - k) * (p[2] - k) /
                                           ((k + 1) * (p[1] - p[2] + k + 1));
                                  });
             });
  // It is symmetric, so a normal is then right to about 1e-15.
  ExpectFits("hypergeometric", {}, {{4e15, 4e15, 4e15}},
             CUMATRIX_CDF(NormalTail((p[0] / 2 - x - 0.5L) / std::sqrt(p[0] / 8))));
}

/// The sum of term(j) for j > k. rest(t) is the integral of the term from t on.
Long SumAbove(Long k, const Cdf& term, const Cdf& rest) {
  constexpr int kTerms = 200;
  Long sum = rest(k + kTerms + 0.5L);
  for (int j = kTerms; j > 0; --j) sum += term(k + j);
  return sum;
}

TEST_P(FurtherFit, ZipfAndLogSeries) {
  ExpectFits("zipf", {{1.001}, {1.1}, {2}, {6}}, {}, [](const Numbers& p) -> Cdf {
    const auto above = [a = p[0]](Long k) {
      return SumAbove(
          k, [=](Long j) { return std::pow(j, -a); },
          [=](Long t) { return std::pow(t, 1 - a) / (a - 1); });
    };
    return [above, all = above(0)](Long k) { return 1 - above(k) / all; };
  });
  ExpectFits("logseries", {{0.05}, {0.5}, {0.7}, {0.999}, {1 - 0x1p-24}}, {{1 - 0x1p-53}},
             CUMATRIX_CDF(1 + SumAbove(
                                  x, [&](Long j) { return std::pow(p[0], j) / j; },
                                  [&](Long t) { return -std::expint(t * std::log(p[0])); }) /
                                  std::log1p(-p[0])));
}

TEST_P(FurtherFit, LargeCountsHaveRandomLastDigits) {
  const std::pair<const char*, Numbers> cases[] = {
      {"geometric", {1e-6}}, {"negative-binomial", {9, 1e-5}}, {"hypergeometric", {1e7, 1e7, 1e7}}};
  for (const auto& [name, numbers] : cases) {
    std::vector<double> digits(64);
    for (const double k : DrawsOf<float>(DistributionNamed(name), numbers, 1, 1 << 18))
      ++digits[static_cast<uint64>(k) % 64];
    EXPECT_LT(ChiSquareScore(digits, std::vector(64, 1.0 / 64)), kScoreLimit) << name;
  }
}

}  // namespace
}  // namespace kaldi::test
