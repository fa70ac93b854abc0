// Definitions for linear-systems.h, compiled for the host and for the Cu classes. Each call tries a
// quick way, and turns to a sure one if the pivots or the residual show that too many digits were
// lost.
#pragma once

#include "matrix/algebra/linear-systems.h"
#include "matrix/algebra/smallest-fit.h"
#include "matrix/algebra/system.h"

namespace kaldi::internal {
namespace algebra {

// The most that an element of a triangular factor may be of its column's pivot, in the quick ways.
constexpr double kMostRatioOfFloats = 256, kMostRatioOfGram = 1e5;

/// A pivot that is this part of its column, or less, may be all rounding.
template <class Real>
double ToleranceOf(const Span<Real>& a) {
  return 4 * std::numeric_limits<double>::epsilon() * std::max(a.rows, a.cols);
}

/// Gaussian elimination in the precision of Work. False if floats will not do.
template <class Work, class Traits, class Real>
bool TrySolve(const System<Traits, Real>& system) {
  constexpr bool kIsLastTry = std::is_same_v<Work, double>;
  const int32 side = system.a.rows;
  const Storage<Work> columns = system.template ByColumn<Work>();
  const Span<Work>&all = columns.span, u = BlockOf(all, 0, side, 0, side);
  const Span<Work> sides = BlockOf(all, side, system.b.cols, 0, side);

  // The equations are brought to one size, so that their units do not choose the pivots.
  const Storage<Work> units = system.template Room<Work>(1, side);
  TotalOfEachColumn<Traits>({u, system.call}, op::LargestOf<op::Gap>{},
                            op::StoreUnit<Work>{units.span.data}, In<Work>(u));
  MapOver<Traits>({all, system.call}, op::Divide<Work>{}, InOut<Work>(all), In<Work>(units.span));
  system.Run([&](auto backend) {
    EliminateColumns(backend, all, side);
    SolveUpper(backend, u, kNoTrans, sides);
  });

  const bool is_regular =
      system.PivotRatio(u) < (kIsLastTry ? 1 / ToleranceOf(system.a) : kMostRatioOfFloats);
  if (is_regular && system.Accept(sides)) return true;
  if (!kIsLastTry) return false;
  system.CheckFinite();
  if (is_regular) system.ThrowOverflow();
  CUMATRIX_THROW << system.call << ": " << Layout(system.a)
                 << " is singular; SolveLeastSquares finds the best fit";
}

/// Least squares, in double. The solution and B are kept transposed.
template <class Traits, class Real>
class Fitter {
 public:
  explicit Fitter(const System<Traits, Real>& system)
      : system_(system), a_(system.InDouble(system.a)), b_(system.InDouble(system.b)) {}

  /// Returns the rank.
  int32 Fit() const {
    if (FitByGram()) return side_;
    system_.CheckFinite();
    return is_tall_ ? FitTall() : FitWide();
  }

 private:
  using View = typename Traits::template SubMatrix<double>;

  /// By the Cholesky factor of A' * A, or of A * A'. That takes far less time than reflections.
  bool FitByGram() const {
    const Storage<double> gram = system_.template Room<double>(side_, side_);
    View(gram.span).SetZero();  // cuSOLVER reads the half that it does not use.
    const View a(a_.span);
    const MatrixTransposeType trans = is_tall_ ? kTrans : kNoTrans;
    // Half a product saves little where it is small, and a GPU cannot split its long sums.
    constexpr int64 kLongSums = 16;
    a_.span.Size() > kLongSums* side_* side_
        ? View(gram.span).AddMatMat(1, a, trans, a, Flipped(trans), 0)
        : View(gram.span).SymAddMat2(1, a, trans, 0);
    const bool is_definite =
        system_.Run([&](auto backend) { return FactorGram(backend, gram.span); });
    return is_definite && system_.PivotRatio(gram.span) < kMostRatioOfGram &&
           FitWithFactor(gram.span);
  }

  /// Y = alpha * X * A + beta * Y, with A transposed as marked.
  void AddTimesA(const Span<double>& y, double alpha, const Span<double>& x,
                 MatrixTransposeType trans, double beta) const {
    const View a(a_.span);
    y.rows == 1 && !CuRepeatable::IsOn()
        ? View(y).Row(0).AddMatVec(alpha, a, Flipped(trans), View(x).Row(0), beta)
        : View(y).AddMatMat(alpha, View(x), kNoTrans, a, trans, beta);
  }

  /// R' * R is that product. This solves with it, and then again for the residual. The size of the
  /// correction is the share of its own error that is left.
  bool FitWithFactor(const Span<double>& r) const {
    const auto [rows, cols] = std::pair(system_.b.cols, system_.a.cols);
    const Storage<double> y = system_.template Room<double>(rows, cols);
    const Storage<double> correction = system_.template Room<double>(rows, cols);
    const Storage<double> residual = system_.template Room<double>(rows, system_.a.rows);
    for (const Span<double>& step : {y.span, correction.span}) {
      CopyEither<Traits>(system_.call, residual.span, b_.span, kTrans);
      if (step.data != y.span.data) AddTimesA(residual.span, -1, y.span, kTrans, 1);
      const auto multiply = [&] { AddTimesA(step, 1, residual.span, kNoTrans, 0); };
      if (is_tall_) multiply();
      system_.Run([&](auto backend) {
        for (const auto trans : {kTrans, kNoTrans})
          SolveUpper(backend, r, trans, is_tall_ ? step : residual.span);
      });
      if (!is_tall_) multiply();
    }
    View(y.span).AddMat(1, View(correction.span));
    // These products have the square of the data's scale, so they may vanish where Y does not.
    const double size = system_.Largest(y.span), scale = system_.Largest(DiagonalOf(r));
    const auto is_modest = [](double x) { return x > 0x1p-250 && x < 0x1p250; };
    const double most_share = std::sqrt(std::numeric_limits<Real>::epsilon());
    return is_modest(size) && is_modest(scale) &&
           system_.Largest(correction.span) <= most_share * size && system_.Accept(y.span);
  }

  /// Each column is brought near 1 meanwhile, so that its squares neither overflow nor vanish.
  void Reflect(const Span<double>& columns) const {
    const Storage<double> units = system_.template Room<double>(1, columns.rows);
    const PerRow<double> unit(units.span);
    const Span<double> kept = BlockOf(columns, 0, columns.rows, 0, side_);
    TotalOfEachRow<Traits>({columns, system_.call}, op::LargestOf<op::Gap>{},
                           op::StoreUnit<double>{units.span.data}, In<double>(columns));
    MapOver<Traits>({columns, system_.call}, op::Divide<double>{}, InOut<double>(columns), unit);
    system_.Run([&](auto backend) { ReflectColumns(backend, columns, side_); });
    MapOver<Traits>({kept, system_.call}, op::Multiply<double>{}, InOut<double>(kept), unit);
    if (!std::isfinite(system_.Largest(kept))) system_.ThrowOverflow();
  }

  int32 FitTall() const {
    const Storage<double> columns = system_.template ByColumn<double>();
    const Span<double> r = BlockOf(columns.span, 0, side_, 0, side_);
    const Span<double> sides = BlockOf(columns.span, side_, system_.b.cols, 0, side_);
    Reflect(columns.span);
    if (!(system_.PivotRatio(r) < 1 / tolerance_)) {
      View(r).SetZeroAboveDiag();
      return FitSmallest(r, sides, kNoTrans);
    }
    system_.Run([&](auto backend) { SolveUpper(backend, r, kNoTrans, sides); });
    if (!system_.Accept(sides)) system_.ThrowOverflow();
    return side_;
  }

  int32 FitWide() const {
    const Storage<double> rows = CopyOnDevice(system_.call, *a_.span.device, a_.span);
    const Span<double> r = BlockOf(rows.span, 0, side_, 0, side_);
    Reflect(rows.span);
    if (system_.PivotRatio(r) < 1 / tolerance_ && FitWithFactor(r)) return side_;
    return FitSmallest(a_.span, b_.span, kTrans);
  }

  /// For columns that depend on each other. It takes A and B by column, and works on the host.
  int32 FitSmallest(const Span<double>& a, const Span<double>& b, MatrixTransposeType trans) const {
    const auto on_host = [&](const Span<double>& x) {
      Storage<double> copy(system_.call, CpuDevice(), trans == kTrans ? x.cols : x.rows,
                           trans == kTrans ? x.rows : x.cols);
      CopyEither<Traits>(system_.call, copy.span, x, trans);
      return copy;
    };
    const Storage<double> y(system_.call, CpuDevice(), system_.y.cols, system_.y.rows);
    const int32 rank = FindSmallestFit(y.span, on_host(a).span, on_host(b).span, tolerance_);
    if (!system_.Accept(y.span)) system_.ThrowOverflow();
    return rank;
  }

  const System<Traits, Real>& system_;
  Storage<double> a_, b_;
  bool is_tall_ = system_.a.rows >= system_.a.cols;
  int32 side_ = std::min(system_.a.rows, system_.a.cols);
  /// Data that was rounded to Real depends on other data only so far.
  double tolerance_ =
      std::max<double>(ToleranceOf(system_.a), 2 * std::numeric_limits<Real>::epsilon());
};

}  // namespace algebra

template <class Traits, class Real>
void LinearSystems<Traits, Real>::Solve(const Span<Real>& y, const Span<Real>& a,
                                        const Span<Real>& b) {
  CheckSquare("SolveLinear", a);
  const algebra::System<Traits, Real> system("SolveLinear", y, a, b);
  if (!a.Empty() && !algebra::TrySolve<Real>(system)) algebra::TrySolve<double>(system);
}

template <class Traits, class Real>
int32 LinearSystems<Traits, Real>::Fit(const Span<Real>& y, const Span<Real>& a,
                                       const Span<Real>& b) {
  const algebra::System<Traits, Real> system("SolveLeastSquares", y, a, b);
  return a.Empty() ? 0 : algebra::Fitter(system).Fit();
}

}  // namespace kaldi::internal
