// Dirichlet and multivariate normal rows, choices, shuffles, and picks from logits.
#include <numeric>
#include <set>

#include "cudamatrix/distributions.h"
#include "tests/support/expressions.h"
#include "tests/support/hashes.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RowDraws);

constexpr int32 kDraws = 40000;

template <class Real>
CuMatrix<Real> Rows(const std::vector<double>& values, int32 cols = 0) {
  return CuMatrix<Real>(AsMatrix(values, cols > 0 ? cols : static_cast<int32>(values.size())));
}

template <class Object>
std::vector<double> DoublesOf(const Object& object) {
  const auto values = ValuesOf(object);
  return {values.begin(), values.end()};
}

std::vector<int32> Indexes(const CuArray<int32>& array) {
  std::vector<int32> values;
  array.CopyToVec(&values);
  return values;
}

TEST_P(RowDraws, DirichletRowsSumToOneAndHaveBetasAsParts) {
  const std::vector<double> cases[] = {
      {1, 2, 3}, {0.01, 0.02, 0, 0.005}, {0.999, 1, 1e4}, std::vector(300, 0.05)};
  InBothPrecisions([&]<class Real>(Real) {
    CuRand<Real> rand(1);
    for (const std::vector<double>& alpha : cases) {
      const auto cols = static_cast<int32>(alpha.size());
      CuMatrix<Real> y(cols > 9 ? 4000 : kDraws, cols);
      rand.RandDirichlet(&y, Rows<Real>(alpha));
      const std::vector<double> values = DoublesOf(y);
      std::vector<double> firsts, pairs;
      for (auto row = values.begin(); row != values.end(); row += cols) {
        ASSERT_NEAR(std::accumulate(row, row + cols, 0.0L), 1,
                    8 * std::numeric_limits<Real>::epsilon());
        ASSERT_TRUE(alpha[2] > 0 || row[2] == 0);
        firsts.push_back(row[0]);
        pairs.push_back(row[0] + row[1]);
      }
      const double total = std::accumulate(alpha.begin(), alpha.end(), 0.0);
      const std::vector<double> edges{1e-30, 1e-12, 1e-5, 1e-4, 3e-4, 0.01,
                                      0.1,   0.2,   0.4,  0.7,  0.999};
      for (const auto& part : {std::pair{&firsts, alpha[0]}, {&pairs, alpha[0] + alpha[1]}}) {
        EXPECT_LT(
            ChiSquareScore(*part.first, edges,
                           [&](double x) { return BetaCdf(part.second, total - part.second, x); }),
            kScoreLimit)
            << alpha[0];
      }
    }
  });
}

TEST_P(RowDraws, TinyAlphasPickOneColumnAndBadOnesGiveNan) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> rand(2);
    CuMatrix<Real> y(kDraws, 2);
    rand.RandDirichlet(&y, Rows<Real>({1e-37, 3e-37}));
    const std::vector<double> firsts = DoublesOf(y.ColRange(0, 1));
    EXPECT_LT(ChiSquareScore(firsts, {0, 0.99}, [](double) { return 0.75; }), kScoreLimit);

    CuMatrix<Real> alpha = Rows<Real>({0, 5, 0, 0, -1, 2, NAN, 1, 1, INFINITY}, 2);
    rand.RandDirichlet(&alpha, alpha);
    std::vector<Real> wanted(10, NAN);
    wanted[0] = 0;
    wanted[1] = 1;
    EXPECT_TRUE(HaveSameBits(ValuesOf(alpha), wanted));
    EXPECT_TRUE(
        FailsWith([&] { rand.RandDirichlet(&y, 0); }, {"alpha must be finite and above 0"}));
    EXPECT_TRUE(FailsWith(
        [&] {
          rand.RandDirichlet(&y, Rows<Real>({1, 2, 3}));
        },
        {"RandDirichlet"}));
  });
}

/// A^T A for a seeded A of small whole numbers, times `scale`.
Matrix<double> CovarianceOfRank(int32 rank, int32 dim, double scale = 1) {
  Matrix<double> a(rank, dim), covariance(dim, dim);
  CuRand<double>(rank).RandInteger(&a, -9, 9);
  covariance.AddMatMat(1, a, kTrans, a, kNoTrans, 0);
  covariance.Scale(scale);
  return covariance;
}

TEST_P(RowDraws, EveryProjectionOfAMultivariateNormalIsNormal) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> rand(3);
    for (const auto& [rank, dim] : {std::pair{1, 1}, {2, 2}, {2, 5}, {30, 19}}) {
      const Matrix<double> covariance = CovarianceOfRank(rank, dim, 0.1);
      CuVector<Real> mean(dim);
      rand.RandUniform(&mean, -9, 9);
      CuMatrix<Real> y(kDraws + 1, dim);
      rand.RandMultivariateNormal(&y, mean, CuMatrix<Real>(covariance));
      const Matrix<double> draws(y);
      for (int trial = 0; trial < 4; ++trial) {
        Vector<double> direction(dim), along(kDraws + 1);
        CuRand<double>(trial).RandGaussian(&direction);
        along.AddMatVec(1, draws, kNoTrans, direction, 0);
        along.Add(-VecVec(direction, Vector<double>(mean)));
        along.Scale(1 / std::sqrt(VecMatVec(direction, covariance, direction)));
        EXPECT_LT(ChiSquareScore(ValuesOf(along), {-3, -2, -1, -0.5, 0, 0.5, 1, 2, 3},
                                 [](double z) { return NormalTail(-z); }),
                  kScoreLimit)
            << rank << " of " << dim;
      }
    }
  });
}

TEST_P(RowDraws, ACovarianceMayBeSingularOrUnevenInScale) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> rand(4), other(4);
    CuMatrix<Real> y(50, 3), normals(50, 3);
    rand.RandMultivariateNormal(&y, 0, Rows<Real>({0x1p-80, 0, 0, 0, 0x1p80, 0, 0, 0, 0}, 3));
    other.RandGaussian(&normals);
    normals.MulColsVec(Rows<Real>({0x1p-40, 0x1p40, 0}).Row(0));
    EXPECT_EQ(ValuesOf(y), ValuesOf(normals));

    rand.RandMultivariateNormal(&y, 0, Rows<Real>({1, 2, -1, 2, 4, -2, -1, -2, 1}, 3));
    const Matrix<Real> line(y);
    for (int32 r = 0; r < 50; ++r)
      EXPECT_TRUE(line(r, 1) == 2 * line(r, 0) && line(r, 2) == -line(r, 0) && line(r, 0) != 0);

    rand.RandMultivariateNormal(&y, 7, CuMatrix<Real>(3, 3));
    EXPECT_EQ(ValuesOf(y), std::vector<Real>(150, 7));

    // Rounding leaves each of these a little short of semi-definite.
    rand.RandMultivariateNormal(&y, 0, Rows<Real>({1, 0, 0, 0, -1e-17, 3e-17, 0, 2e-17, 1e-17}, 3));
    Matrix<Real> smooth(150, 150);
    for (int32 i = 0; i < 150 * 150; ++i)
      smooth.Data()[i] = std::exp(-std::pow(i / 150 - i % 150, 2) / 800);
    CuMatrix<Real> wide(2, 150);
    rand.RandMultivariateNormal(&wide, 0, smooth);
    rand.RandMultivariateNormal(&wide, 0, Matrix<Real>(CovarianceOfRank(70, 150, 0.1)));
  });
}

TEST_P(RowDraws, ABadCovarianceIsRefusedAndChangesNothing) {
  CuRand<float> rand(5), untouched(5);
  CuMatrix<float> y(2, 2), next(2, 2);
  const auto fails = [&](const std::vector<double>& covariance, int32 cols, const char* part) {
    return FailsWith([&] { rand.RandMultivariateNormal(&y, 0, Rows<float>(covariance, cols)); },
                     {part});
  };
  EXPECT_TRUE(fails({1, 0.5, 0.4, 1}, 2, "not symmetric: row 2, column 1 is 0.4"));
  EXPECT_TRUE(fails({1, 1.001, 1.001, 1}, 2, "not positive semi-definite"));
  EXPECT_TRUE(fails({0, 1, 1, 0}, 2, "not positive semi-definite"));
  EXPECT_TRUE(fails({100, 0, 0, -0.01}, 2, "not positive semi-definite"));
  EXPECT_TRUE(fails({1, 0, 0, NAN}, 2, "must be finite"));
  EXPECT_TRUE(fails({1, 0}, 2, "square"));
  EXPECT_TRUE(fails({1}, 1, "a row for each column"));
  rand.RandUniform(&y);
  untouched.RandUniform(&next);
  EXPECT_EQ(ValuesOf(y), ValuesOf(next));
  rand.RandMultivariateNormal(&y, Rows<float>({1, INFINITY, NAN, 4}, 2), CuMatrix<float>(2, 2));
  EXPECT_TRUE(HaveSameBits(ValuesOf(y), {1, NAN, NAN, 4}));
}

/// Each row of three picks from five items, against the chance of drawing it one item at a time.
double ScoreOfTriples(const std::vector<double>& picks, const std::vector<double>& weights,
                      bool replace) {
  std::vector<double> counts(125), chances;
  for (size_t i = 0; i < picks.size(); i += 3)
    ++counts.at(static_cast<size_t>(25 * picks[i] + 5 * picks[i + 1] + picks[i + 2]));
  for (int triple = 0; triple < 125; ++triple) {
    std::vector<double> left = weights;
    double chance = 1;
    for (const int item : {triple / 25, triple / 5 % 5, triple % 5}) {
      chance *= left[item] / std::accumulate(left.begin(), left.end(), 0.0);
      if (!replace) left[item] = 0;
    }
    chances.push_back(chance);
  }
  return ChiSquareScore(counts, chances);
}

TEST_P(RowDraws, ChoicesFollowSuccessiveSampling) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> rand(6);
    CuMatrix<Real> y(kDraws, 3);
    for (const bool replace : {true, false}) {
      rand.RandChoice(&y, 5, replace);
      EXPECT_LT(ScoreOfTriples(DoublesOf(y), std::vector(5, 1.0), replace), kScoreLimit);
      for (const std::vector<double>& weights :
           {std::vector<double>{1, 2, 0, 3, 9}, {1e30, 1e-30, 2e-30, 0, 5e-30}}) {
        rand.RandChoice(&y, Rows<Real>(weights), replace);
        EXPECT_LT(ScoreOfTriples(DoublesOf(y), weights, replace), kScoreLimit) << replace;
      }
    }
  });
}

TEST_P(RowDraws, AnEvenChoiceStartsAPermutationOfAnyLength) {
  for (const int32 items : {7, 128, 129, 5000}) {
    CuArray<int32> some(std::min(items, 21)), all(items);
    CuRand<float>(7).RandChoice(&some, items, false);
    CuRand<float>(7).RandPermutation(&all);
    std::vector<int32> start = Indexes(all);
    start.resize(some.Dim());
    EXPECT_EQ(Indexes(some), start);
  }
  CuArray<int32> few(3001);
  CuRand<float>(7).RandChoice(&few, INT32_MAX, false);
  const std::vector<int32> picks = Indexes(few);
  EXPECT_EQ(std::set(picks.begin(), picks.end()).size(), picks.size());
  EXPECT_LT(ChiSquareScore({picks.begin(), picks.end()}, {-1, 1e8, 1e9, 2e9},
                           [](double k) { return (k + 1) / INT32_MAX; }),
            kScoreLimit);
}

TEST_P(RowDraws, AWeightedChoiceTakesMillionsOfItems) {
  constexpr int32 kItems = 2200000;
  CuVector<float> weights(kItems);
  weights.Range(0, kItems / 2).Set(1);
  weights.Range(kItems / 2, kItems / 4).Set(6);
  CuMatrix<float> y(2, 3000);
  CuRand<float>(8).RandChoice(&y, weights, false);
  const std::vector<double> first = DoublesOf(y.Row(0)), second = DoublesOf(y.Row(1));
  EXPECT_NE(first, second);
  EXPECT_EQ(std::set(second.begin(), second.end()).size(), second.size());
  EXPECT_LT(ChiSquareScore(DoublesOf(y), {-1, 0.5 * kItems - 1, 0.75 * kItems - 1},
                           [](double k) { return k < 0 ? 0 : (k < 0.6 * kItems ? 0.25 : 1); }),
            kScoreLimit);
}

TEST_P(RowDraws, AChoiceThatCannotBeMadeIsRefusedOrMarked) {
  CuRand<float> rand(9);
  CuVector<float> y(3);
  EXPECT_TRUE(FailsWith([&] { rand.RandChoice(&y, 2, false); }, {"3 cannot be chosen from 2"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandChoice(&y, 0); }, {"must be an item"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandChoice(&y, 20000000); }, {"use double"}));
  EXPECT_TRUE(FailsWith([&] { rand.RandChoice(&y, CuMatrix<float>(2, 9)); }, {"one row"}));
  for (const std::vector<double>& weights :
       {std::vector<double>{1, 0, 1, 0}, {1, 1, 1, -1}, {1, 1, NAN, 1}}) {
    CuArray<int32> picks(3);
    rand.RandChoice(&picks, Rows<float>(weights), false);
    EXPECT_EQ(Indexes(picks), std::vector<int32>(3, -1));
  }
}

TEST_P(RowDraws, AShuffleGathersByAPermutation) {
  for (const int32 rows : {1, 100, 1001}) {
    CuMatrix<double> wider(rows, 7), wanted(rows, 5), y(rows, 5);
    CuRand<double>(1).RandGaussian(&wider);
    CuSubMatrix<double> x = wider.ColRange(1, 5);
    CuArray<int32> order(rows);
    CuRand<double>(10).RandPermutation(&order);
    wanted.CopyRows(x, order);
    CuVector<double> column(rows);
    column.CopyColFromMat(x, 0);
    CuRand<double>(10).RandShuffleRows(&y, x);
    CuRand<double>(10).RandShuffleRows(&x, x);
    CuRand<double>(10).RandShuffleRows(&column, column);
    EXPECT_EQ(ValuesOf(y), ValuesOf(wanted));
    EXPECT_EQ(ValuesOf(x), ValuesOf(wanted));
    EXPECT_EQ(ValuesOf(column), ValuesOf(wanted.ColRange(0, 1)));
  }
}

TEST_P(RowDraws, LogitsAreLogarithmsOfWeightsAtAnyOffset) {
  InBothPrecisions([]<class Real>(Real) {
    CuRand<Real> rand(11);
    CuArray<int32> picks;
    for (const double offset : {0.0, -5000.0, 5000.0}) {
      const CuMatrix<Real> row = Rows<Real>({offset, -HUGE_VAL, offset + 1, offset - 2.5});
      rand.RandCategoricalFromLogits(&picks, CuSubMatrix<Real>(row.Data(), kDraws, 4, 0));
      std::vector<double> counts(4);
      for (const int32 pick : Indexes(picks)) ++counts.at(pick);
      const double sum = 1 + std::exp(1.0) + std::exp(-2.5);
      EXPECT_LT(ChiSquareScore(counts, {1 / sum, 0, std::exp(1.0) / sum, std::exp(-2.5) / sum}),
                kScoreLimit);
    }
    rand.RandCategoricalFromLogits(
        &picks, Rows<Real>({-3e38, 3e38, -HUGE_VAL, -HUGE_VAL, 0, NAN, HUGE_VAL, 0}, 2));
    EXPECT_EQ(Indexes(picks), (std::vector<int32>{1, -1, -1, -1}));
  });
}

/// x is positive, v is a vector of weights for its columns, and c is a covariance.
template <class Real>
struct Operands {
  CuMatrix<Real> x, c;
  CuVector<Real> v;

  Operands(int32 rows, int32 cols) : x(rows, cols), c(CovarianceOfRank(9, cols)), v(cols) {
    CuRand<Real>(1).RandUniform(&x, 0, 3);
    CuRand<Real>(2).RandUniform(&v);
  }
};

template <class Real>
struct RowDraw {
  const char *name, *formula;
  std::function<NamedParameters<Real>(const Operands<Real>&)> parameters;
  enum Target { kLikeX, kColumn, kFivePicks } target = kLikeX;

  CuMatrix<Real> Filled(const Operands<Real>& in, CuRand<Real>& rand) const {
    CuMatrix<Real> y(target == kFivePicks ? 1 : in.x.NumRows(),
                     target == kLikeX ? in.x.NumCols() : (target == kColumn ? 1 : 5));
    FillByName(name, parameters(in), &rand, &y);
    return y;
  }
};

#define CUMATRIX_GIVEN(...) \
  [](const Operands<Real>& in) { return NamedParameters<Real>{__VA_ARGS__}; }

template <class Real>
std::vector<RowDraw<Real>> EveryRowDraw() {
  constexpr auto kFive = RowDraw<Real>::kFivePicks;
  return {{"dirichlet", "dirichlet(x)", CUMATRIX_GIVEN({"alpha", in.x})},
          {"dirichlet", "dirichlet(alpha=v, size=x.shape[0])", CUMATRIX_GIVEN({"alpha", in.v})},
          {"multivariate-normal", "multivariate_normal(x, c)",
           CUMATRIX_GIVEN({"mean", in.x}, {"cov", in.c})},
          {"multivariate-normal", "multivariate_normal(cov=c, mean=v, size=x.shape[0])",
           CUMATRIX_GIVEN({"mean", in.v}, {"cov", in.c})},
          {"categorical-logits", "categorical(logits=x)", CUMATRIX_GIVEN({"logits", in.x}),
           RowDraw<Real>::kColumn},
          {"categorical-logits", "categorical(logits=v)", CUMATRIX_GIVEN({"logits", in.v}),
           RowDraw<Real>::kColumn},
          {"choice", "choice(v.size)", CUMATRIX_GIVEN({"a", in.v.Dim()})},
          {"choice", "choice(v.size, p=v)", CUMATRIX_GIVEN({"a", in.v.Dim()}, {"p", in.v})},
          {"choice", "choice(v.size, 5, False)", CUMATRIX_GIVEN({"a", in.v.Dim()}, {"replace", 0}),
           kFive},
          {"choice", "choice(v.size, replace=False, p=v)",
           CUMATRIX_GIVEN({"a", in.v.Dim()}, {"replace", 0}, {"p", in.v}), kFive},
          {"shuffle", "permutation(x)", CUMATRIX_GIVEN({"source", in.x})}};
}

TEST_P(RowDraws, AreTheSameInFormulas) {
  InBothPrecisions([]<class Real>(Real) {
    const Operands<Real> in(11, 37);
    for (const RandEngine engine : kEngines) {
      CuRand<Real> rand({12, engine, 100}), reference({12, engine, 100});
      for (const RowDraw<Real>& draw : EveryRowDraw<Real>()) {
        const CuMatrix<Real> first = draw.Filled(in, reference),
                             second = draw.Filled(in, reference);
        CuMatrix<Real> y(first.NumRows(), first.NumCols()), z(y);
        const expr::Formula formula(draw.formula);
        const expr::Bindings names{{"x", in.x}, {"v", in.v}, {"c", in.c}};
        expr::Evaluate({{&y, formula(names)}, {&z, formula(names)}}, &rand);
        EXPECT_EQ(ValuesOf(y), ValuesOf(first)) << draw.formula;
        EXPECT_EQ(ValuesOf(z), ValuesOf(second)) << draw.formula;
      }
    }
  });
}

TEST_P(RowDraws, HaveTheRecordedBits) {
  ExpectRecordedHashes("row-draw-hashes.txt", [](RandEngine engine, NamedHashes* hashes) {
    InBothPrecisions([&]<class Real>(Real) {
      CuRand<Real> rand(13, engine);
      for (const Operands<Real>& in : {Operands<Real>(1001, 6), Operands<Real>(230, 300)}) {
        for (const RowDraw<Real>& draw : EveryRowDraw<Real>())
          AddToHash(ValuesOf(draw.Filled(in, rand)), &HashFor<Real>(engine, draw.name, hashes));
      }
    });
  });
}

TEST_P(RowDraws, ShardsOfWholeRowsAddUp) {
  const Operands<float> in(1, 7);
  // Each gives how many elements of the fill one row stands for.
  const std::pair<int32, std::function<void(CuRand<float>&, CuSubMatrix<float>*)>> fills[] = {
      {7, [&](auto& rand, auto* y) { rand.RandDirichlet(y, in.v); }},
      {7, [&](auto& rand, auto* y) { rand.RandMultivariateNormal(y, in.v, in.c); }},
      {7, [&](auto& rand, auto* y) { rand.RandChoice(y, 500, false); }},
      {7, [&](auto& rand, auto* y) { rand.RandChoice(y, in.v, false); }},
      {49, [&](auto& rand, auto* y) { rand.RandChoice(y, in.v); }}};
  for (const auto& [per_row, fill] : fills) {
    CuMatrix<float> both(20, 7);
    for (const auto& [first, rows] : {std::pair{0, 10}, {10, 3}, {13, 0}, {13, 7}}) {
      CuRand<float> rand(14, RandEngine::kPhilox);
      rand.SetFirstElement(first % 10 * per_row);
      CuSubMatrix<float> shard = both.RowRange(first, rows);
      fill(rand, &shard);
    }
    EXPECT_EQ(ValuesOf(both.RowRange(0, 10)), ValuesOf(both.RowRange(10, 10)));
  }
}

TEST(RowFormulas, ChooseAsNumPyDoesAndNameWhatIsWrong) {
  const std::vector<double> v{1, 2, 3};
  const Matrix<double> c = CovarianceOfRank(2, 2);
  const auto values = [&](const char* text) {
    CuRand<double> rand(15);
    return Evaluated<double>(expr::Formula(text)({{"v", v}, {"c", c}}), &rand);
  };
  EXPECT_EQ(values("choice(6, (2, 3), False)"), values("permutation(6)"));
  EXPECT_EQ(values("permutation(v)"), values("permutation(3) + 1"));
  EXPECT_EQ(values("multivariate_normal(2, 0 * c)"), (std::vector<double>{2, 2}));
  EXPECT_TRUE(values("choice(0, 0, False)").empty());
  EXPECT_GT(values("max(choice(2e9, 99, False) % 2)")[0], 0);
  const std::pair<const char*, const char*> errors[] = {
      {"choice(2, 3, False)", "3 cannot be chosen from 2"},
      {"v + choice(2, replace=False)", "3 cannot be chosen from 2"},
      {"choice(4, p=v)", "p must be a vector of 4 weights"},
      {"choice(v)", "the number of items must be one number"},
      {"categorical(v, logits=v)", "and not both"},
      {"dirichlet(2)", "must be a vector or a matrix"},
      {"dirichlet(c, 3)", "do not give 3 rows"},
      {"multivariate_normal(v, c)", "does not go with a covariance"},
      {"multivariate_normal(v, v)", "must be a square matrix"},
      {"multivariate_normal(0, -c)", "not positive semi-definite"},
      {"permutation(v, 2)", "takes no size"}};
  for (const auto& error : errors)
    EXPECT_TRUE(FailsWith([&] { values(error.first); }, {error.second}));
}

}  // namespace
}  // namespace kaldi::test
