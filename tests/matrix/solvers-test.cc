// The quadratic solvers, conjugate gradients and L-BFGS, on problems whose answers are known.
#include "tests/support/exact-matrix.h"

namespace kaldi::test {
namespace {

using Exact = ExactMatrix;
using Sp = SpMatrix<double>;
using V = Vector<double>;

Exact Column(const std::vector<double>& values) { return AsMatrix(values, 1); }
V VectorOf(const std::vector<double>& values) { return Column(values).AsVector<double>(); }
Sp Diagonal(const std::vector<double>& values) { return Column(values).Diag().AsPacked<Sp>(); }

SolverOptions Quiet() {
  SolverOptions options("a test");
  options.print_debug_output = false;
  return options;
}

/// trace(P * D * Q * D') / 2, which is what a point at D from the maximum can gain.
long double Shortfall(const Exact& p, const Exact& d, const Exact& q) {
  return (p * d * q * d.Transposed()).Trace() / 2;
}

TEST(QuadraticSolvers, FindTheMaximumAndReportTheGain) {
  const Exact p = Exact::PosDef(3, 1), p2 = Exact::PosDef(3, 2);
  const Exact q = Exact::PosDef(7, 3), q2 = Exact::PosDef(7, 4);
  const Exact best = Exact::Random(3, 7, 5), start = Exact::Random(3, 7, 6),
              gap = best + start * -1;
  InBothPrecisions([&]<class Real>(Real) {
    const auto sp = [](const Exact& s) { return s.AsPacked<SpMatrix<Real>>(); };
    const double tolerance = 1000 * std::numeric_limits<Real>::epsilon();
    for (const int flags : {0, 1, 2, 3}) {
      SolverOptions options;
      options.optimize_delta = flags % 2 == 0;
      options.diagonal_precondition = flags >= 2;

      const Exact best_x = Exact::Random(7, 1, 7);
      Vector<Real> x(7);
      EXPECT_NEAR(SolveQuadraticProblem(sp(q), (q * best_x).AsVector<Real>(), options, &x),
                  Shortfall(q, best_x, Exact::Unit(1)), tolerance);
      EXPECT_TRUE(IsClose<Real>(x, best_x));

      Matrix<Real> m = start.AsDense<Real>();
      EXPECT_NEAR(
          SolveQuadraticMatrixProblem(sp(q), (best * q).AsDense<Real>(), sp(p), options, &m),
          Shortfall(p, gap, q), tolerance);
      EXPECT_TRUE(IsClose<Real>(m, best));

      m = start.AsDense<Real>();
      const Matrix<Real> g = (p * best * q + p2 * best * q2).AsDense<Real>();
      EXPECT_NEAR(SolveDoubleQuadraticMatrixProblem(g, sp(p), sp(p2), sp(q), sp(q2), options, &m),
                  Shortfall(p, gap, q) + Shortfall(p2, gap, q2), tolerance);
      EXPECT_TRUE(IsClose<Real>(m, best));
    }
  });
}

TEST(QuadraticSolvers, FloorSmallEigenvalues) {
  const auto solved = [](const SolverOptions& options, const std::vector<double>& start) {
    V x = VectorOf(start);
    SolveQuadraticProblem(Diagonal({1e4, 0.5}), VectorOf({2e4, 4}), options, &x);
    return x;
  };
  SolverOptions options = Quiet();  // The floor is 1, and the maximum is at (2, 8).
  EXPECT_TRUE(IsClose<double>(solved(options, {0, 6}), Column({2, 7})));
  options.optimize_delta = false;
  EXPECT_TRUE(IsClose<double>(solved(options, {0, 6}), Column({2, 4})));
  EXPECT_TRUE(IsClose<double>(solved(options, {2, 6}), Column({2, 6}))) << "(2, 4) would lose";
  options.diagonal_precondition = true;
  EXPECT_TRUE(IsClose<double>(solved(options, {0, 6}), Column({2, 8})));
}

TEST(QuadraticSolvers, LeaveADimensionThatHasNoCurvature) {
  const Exact mask = Column({1, 0, 1, 1, 1}).Diag(), h = mask * Exact::PosDef(5, 1) * mask;
  const Exact best = Column({1, 7, -2, 3, 4}), start = Column({0, 7, 0, 0, 0});
  SolverOptions options = Quiet();
  options.diagonal_precondition = true;
  V x = start.AsVector<double>();
  SolveQuadraticProblem(h.AsPacked<Sp>(), (h * best).AsVector<double>(), options, &x);
  EXPECT_TRUE(IsClose<double>(x, best, 1e5));

  Matrix<double> m = start.Transposed().AsDense<double>();
  SolveDoubleQuadraticMatrixProblem((h * best * 3).Transposed().AsDense<double>(), Diagonal({1}),
                                    Diagonal({2}), h.AsPacked<Sp>(), h.AsPacked<Sp>(), options, &m);
  EXPECT_TRUE(IsClose<double>(m, best.Transposed(), 1e5));
}

TEST(QuadraticSolvers, RefuseBadProblemsAndChangeNothing) {
  V x = VectorOf({1, 2});
  const auto solve = [&](const Sp& h, const V& g, const SolverOptions& options = Quiet()) {
    return [=, &x] { SolveQuadraticProblem(h, g, options, &x); };
  };
  SolverOptions small_k;
  small_k.K = 5;
  const Sp unit = Diagonal({1, 1});
  EXPECT_TRUE(FailsWith(solve(Diagonal({1, -1}), V(2)), {"a test", "not positive semidefinite"}));
  EXPECT_TRUE(FailsWith(solve(unit, VectorOf({1, NAN})), {"a test", "NaN"}));
  EXPECT_TRUE(FailsWith(solve(Sp(3), V(2)), {"SolveQuadraticProblem", "3 x 3", "length 2"}));
  EXPECT_TRUE(FailsWith(solve(unit, V(2), small_k), {"K must be above 10, not 5"}));
  EXPECT_EQ(ValuesOf(x), (std::vector<double>{1, 2}));
  Matrix<double> m(2, 2);
  EXPECT_TRUE(FailsWith(
      [&] { SolveDoubleQuadraticMatrixProblem(m, Sp(2), unit, unit, unit, Quiet(), &m); }, {"P1"}));
}

TEST(LinearCgd, SolvesAtAnyScale) {
  const Exact a = Exact::PosDef(40, 1);
  InBothPrecisions([&]<class Real>(Real) {
    for (const double scale : {1.0, 1e-25, 1e25}) {  // A float cannot hold their squares.
      const Exact solution = Exact::Random(40, 1, 2) * scale;
      Vector<Real> x(40);
      LinearCgd({}, a.AsPacked<SpMatrix<Real>>(), (a * solution).AsVector<Real>(), &x);
      EXPECT_TRUE(IsClose<Real>(x, solution));
    }
  });
}

TEST(LinearCgd, StopsWhereItIsTold) {
  const Sp a = Diagonal({1, 2, 2, 4, 4, 4});
  const V b = VectorOf({1, 1, 1, 1, 1, 1});
  V x(6);
  EXPECT_EQ(LinearCgd({.max_iters = 1}, a, b, &x), 1);
  EXPECT_TRUE(IsClose<double>(x, Exact(b) * (6.0 / 17)));  // b' * b / (b' * A * b)
  x.SetZero();
  EXPECT_EQ(LinearCgd({.max_error = 1e-9F}, a, b, &x), 2) << "one for each distinct eigenvalue";
  EXPECT_TRUE(IsClose<double>(x, Column({1, 0.5, 0.5, 0.25, 0.25, 0.25})));
}

TEST(LinearCgd, KeepsAStartThatIsTheSolution) {
  V x = VectorOf({1, 2});
  EXPECT_EQ(LinearCgd({}, Diagonal({2, 3}), VectorOf({2, 6}), &x), 0);
  EXPECT_EQ(ValuesOf(x), (std::vector<double>{1, 2}));
}

TEST(LinearCgd, KeepsASolutionThatFollowsARiseOfTheResidual) {
  V x(2);
  LinearCgd({.max_error = 1e-3F}, Diagonal({1e6, 1}), VectorOf({1, 1000}), &x);
  EXPECT_NEAR(x(1), 1000, 1e-3);
}

TEST(LinearCgd, RefusesBadProblems) {
  V x(2);
  EXPECT_TRUE(FailsWith(
      [&] {
        LinearCgd({}, Diagonal({1, -2}), VectorOf({1, 1}), &x);
      },
      {"LinearCgd", "not positive semidefinite"}));
  EXPECT_TRUE(FailsWith([&] { LinearCgd({}, Sp(3), V(2), &x); }, {"LinearCgd", "3 x 3"}));
}

TEST(Lbfgs, FindsTheEndOfRosenbrocksValley) {
  InBothPrecisions([]<class Real>(Real) {
    for (const Real sign : {Real{1}, Real{-1}}) {
      OptimizeLbfgs<Real> lbfgs(Column({-1.2, 1}).AsVector<Real>(), LbfgsOptions(sign > 0));
      Vector<Real> gradient(2);
      int calls = 0;
      for (; calls < 500 && lbfgs.RecentStepLength() > 0; ++calls) {
        const Real x = lbfgs.GetProposedValue()(0), above = lbfgs.GetProposedValue()(1) - x * x;
        gradient(0) = sign * (2 * (x - 1) - 400 * x * above);
        gradient(1) = sign * 200 * above;
        lbfgs.DoStep(sign * ((x - 1) * (x - 1) + 100 * above * above), gradient);
      }
      Real objective = 1;
      EXPECT_TRUE(IsClose<float>(lbfgs.GetValue(&objective), Column({1, 1}), 100));
      EXPECT_NEAR(objective, 0, 1e-9);
      EXPECT_LT(calls, 150);
    }
  });
}

TEST(Lbfgs, SizesItsFirstStep) {
  const auto first_step = [](float LbfgsOptions::*field) {
    LbfgsOptions options;
    options.*field = 10;
    OptimizeLbfgs<double> lbfgs(V(2), options);
    lbfgs.DoStep(0, VectorOf({3, 4}));
    return Exact(lbfgs.GetProposedValue());
  };
  EXPECT_TRUE(IsClose<double>(first_step(&LbfgsOptions::first_step_length), Column({-6, -8})));
  EXPECT_TRUE(IsClose<double>(first_step(&LbfgsOptions::first_step_impr), Column({-1.2, -1.6})));
  EXPECT_TRUE(
      IsClose<double>(first_step(&LbfgsOptions::first_step_learning_rate), Column({-30, -40})));
}

TEST(Lbfgs, TakesNewtonsStepAndBacksOutOfAConstraint) {
  OptimizeLbfgs<double> lbfgs(VectorOf({1, 1}), {});
  lbfgs.DoStep(5, VectorOf({4, 8}), VectorOf({2, 8}));
  EXPECT_EQ(ValuesOf(lbfgs.GetProposedValue()), (std::vector<double>{-1, 0}));
  lbfgs.DoStep(INFINITY, VectorOf({NAN, NAN}), V(2));
  EXPECT_EQ(ValuesOf(lbfgs.GetProposedValue()), (std::vector<double>{0, 0.5}));
  EXPECT_EQ(ValuesOf(lbfgs.GetValue()), (std::vector<double>{1, 1}));
}

TEST(Lbfgs, RefusesBadArguments) {
  LbfgsOptions forgetful;
  forgetful.m = 0;
  EXPECT_TRUE(FailsWith([&] { OptimizeLbfgs<double>(V(2), forgetful); }, {"m must be positive"}));
  EXPECT_TRUE(FailsWith([] { OptimizeLbfgs<double>(V(), {}); }, {"empty"}));
  OptimizeLbfgs<double> lbfgs(V(2), {});
  EXPECT_TRUE(FailsWith([&] { lbfgs.DoStep(0, V(3)); }, {"DoStep", "length 3", "length 2"}));
  EXPECT_TRUE(FailsWith([&] { lbfgs.DoStep(0, VectorOf({1, NAN})); }, {"starting point"}));
  EXPECT_TRUE(FailsWith([&] { lbfgs.DoStep(0, V(2), VectorOf({1, -3})); }, {"positive, not -3"}));
}

}  // namespace
}  // namespace kaldi::test
