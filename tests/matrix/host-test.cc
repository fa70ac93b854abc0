// The host classes share their code with the Cu classes, whose tests cover it in depth.
#include <random>

#include "matrix/eigen.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

TEST(HostMatrix, AnRbmStepMatchesEigen) {
  CuRand<double> rand(1);
  Matrix<double> visible(7, 5), weights(3, 5), hidden(7, 3);
  Vector<double> bias(3), totals(3);
  rand.RandUniform(&visible);
  rand.RandGaussian(&weights);
  rand.RandGaussian(&bias);

  hidden.AddVecToRows(1, bias, 0);
  hidden.AddMatMat(1, visible, kNoTrans, weights, kTrans, 1);
  hidden.Sigmoid(hidden);
  totals.AddRowSumMat(1, hidden);

  const Eigen::MatrixXd input =
      AsEigen(visible).lazyProduct(AsEigen(weights).transpose()).rowwise() +
      AsEigen(bias).transpose();
  const Eigen::MatrixXd expected = (1 + (-input.array()).exp()).inverse();
  EXPECT_TRUE(AsEigen(hidden).isApprox(expected));
  EXPECT_TRUE(AsEigen(totals).isApprox(expected.colwise().sum().transpose()));
  EXPECT_DOUBLE_EQ(VecVec(totals, bias), AsEigen(totals).dot(AsEigen(bias)));
}

TEST(HostMatrix, RowsAreGatheredAndScatteredByPointer) {
  const std::vector<float> values = {1, 2, 3, 4};
  const std::vector<int32> indexes = {1, -1, 1};
  Matrix<float> picked(3, 2), totals(2, 2);
  picked.CopyRows(AsMatrix(values, 2), indexes.data());
  picked.AddToRows(10, indexes.data(), &totals);
  EXPECT_EQ(ValuesOf(picked), (std::vector<float>{3, 4, 0, 0, 3, 4}));
  EXPECT_EQ(ValuesOf(totals), (std::vector<float>{0, 0, 60, 80}));
}

TEST(HostMatrix, EigenViewsShareMemoryBothWays) {
  Matrix<float> matrix(3, 4);
  AsEigen(matrix.Range(1, 2, 1, 2))(1, 0) = 5;
  EXPECT_EQ(matrix(2, 1), 5);
  static_assert(std::is_same_v<decltype(AsEigen(std::as_const(matrix)).data()), const float*>);

  Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(3, 4);
  AsSubMatrix(dense.block(1, 1, 2, 3).transpose()).Row(2).Set(1);
  AsSubVector(dense.col(0)).Set(10);
  EXPECT_EQ(dense(2, 3), 1);
  EXPECT_EQ(dense.sum(), 32);
}

// Two views may be combined exactly when they are the same, or share no element.
TEST(HostMatrix, OverlapIsDetectedExactly) {
  std::mt19937 twister(1);
  const auto below = [&](int32 limit) { return static_cast<int32>(twister() % limit); };
  std::vector<float> memory(200);
  int refused = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const int32 rows = 1 + below(4), cols = 1 + below(4), stride = cols + below(6);
    SubMatrix<float> a(&memory[below(30)], rows, cols, stride);
    SubMatrix<float> b(&memory[below(30)], rows, cols, trial % 2 == 0 ? stride : cols + below(6));
    std::fill(memory.begin(), memory.end(), 0);
    a.Set(1);
    const bool same = a.Data() == b.Data() && (rows == 1 || a.Stride() == b.Stride());
    const bool must_refuse = b.Sum() > 0 && !same;
    refused += must_refuse ? 1 : 0;
    ASSERT_EQ(bool(FailsWith([&] { a.AddMat(1, b); }, {"overlap"})), must_refuse) << trial;
  }
  EXPECT_GT(refused, 500);
}

TEST(Host, RandCategoricalFollowsTheWeights) {
  const std::vector<float> weights = {0, 1, 0, 3, 0};
  std::vector<int> counts(5);
  CuRand<float>().Seed(1);
  for (int i = 0; i < 4000; ++i) ++counts[AsMatrix(weights, 5).Row(0).RandCategorical()];
  EXPECT_EQ(counts[1] + counts[3], 4000);
  EXPECT_NEAR(counts[1], 1000, 120);
  EXPECT_TRUE(FailsWith([] { Vector<float>(2).RandCategorical(); }, {"sum is 0"}));
}

}  // namespace
}  // namespace kaldi::test
