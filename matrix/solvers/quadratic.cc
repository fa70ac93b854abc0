#include "matrix/solvers/quadratic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "matrix/sp-matrix.h"

namespace kaldi {
namespace {

/// To maximise trace(M' * P * Y) - trace(P * M * Q * M') / 2. A vector is an M of one row.
class Quadratic {
 public:
  Quadratic(SpMatrix<double> q, Matrix<double> y, SpMatrix<double> p)
      : q_(std::move(q)), y_(std::move(y)), p_(std::move(p)) {}
  Quadratic(SpMatrix<double> q, Matrix<double> y)
      : Quadratic(std::move(q), std::move(y), SpMatrix<double>(1)) {
    p_.SetUnit();
  }

  // Each returns the gain.
  double ImproveWithFloor(const SolverOptions& options, MatrixBase<double>* m) const {
    if (q_.IsZero(0)) {
      KALDI_WARN << "the quadratic term of " << options.name << " is zero, so nothing is changed";
      return 0;
    }
    const Matrix<double> residual = Residual(*m);
    Matrix<double> step = DividedByFlooredQ(options.optimize_delta ? residual : y_, options);
    if (!options.optimize_delta) step.AddMat(-1, *m);
    const double gain = Gain(residual, step);
    if (!std::isfinite(gain)) CUMATRIX_THROW << "the objective is NaN or infinite";
    if (gain >= 0) {
      m->AddMat(1, step);
    } else if (gain < -1e-10 && options.print_debug_output) {
      KALDI_WARN << "the objective of " << options.name << " would fall by " << -gain
                 << ", so nothing is changed";
    }
    return std::max(gain, 0.0);
  }

  double ImproveExactlyIfPossible(const SolverOptions& options, MatrixBase<double>* m) const {
    const Matrix<double> residual = Residual(*m);
    Matrix<double> step(m->NumRows(), m->NumCols(), kUndefined);
    const std::optional<double> gain = internal::UnlessRefused([&] {
      SpMatrix<double> inverse(q_);
      inverse.Invert();
      step.AddMatSp(1, residual, kNoTrans, inverse, 0);
      return Gain(residual, step);
    });
    if (!gain || !std::isfinite(*gain) || *gain < 0) return ImproveWithFloor(options, m);
    m->AddMat(1, step);
    return *gain;
  }

 private:
  /// Y - M * Q
  Matrix<double> Residual(const MatrixBase<double>& m) const {
    Matrix<double> residual(y_);
    residual.AddMatSp(-1, m, kNoTrans, q_, 1);
    return residual;
  }

  /// From the step, since the difference of two objectives would cancel near the maximum.
  double Gain(Matrix<double> residual, const Matrix<double>& step) const {
    residual.AddMatSp(-0.5, step, kNoTrans, q_, 1);
    return TraceMatSpMat(step, kTrans, p_, residual, kNoTrans);
  }

  /// rows * the inverse of Q, with its eigenvalues floored
  Matrix<double> DividedByFlooredQ(const Matrix<double>& rows, const SolverOptions& options) const {
    const int32 side = q_.NumRows();
    Vector<double> scales(side), values(side);
    for (int32 i = 0; i < side; ++i) {
      // To scale up a dimension that has no curvature would only magnify rounding errors.
      const bool is_scaled =
          options.diagonal_precondition && q_(i, i) >= std::numeric_limits<double>::min();
      scales(i) = is_scaled ? 1 / std::sqrt(q_(i, i)) : 1;
    }
    SpMatrix<double> scaled(side, kUndefined);
    scaled.AddVec2Sp(1, scales, q_, 0);
    Matrix<double> basis(side, side, kUndefined);
    scaled.SymPosSemiDefEig(&values, &basis);
    basis.MulRowsVec(scales);

    MatrixIndexT floored = 0;
    values.ApplyFloor(std::max<double>(options.eps, values.Max() / options.K), &floored);
    if (floored > 0 && options.print_debug_output) {
      KALDI_LOG << "floored " << floored << " of the " << side << " eigenvalues of "
                << options.name;
    }
    values.InvertElements();

    Matrix<double> rotated(rows.NumRows(), side, kUndefined), divided(rows.NumRows(), side);
    rotated.AddMatMat(1, rows, kNoTrans, basis, kNoTrans, 0);
    rotated.MulColsVec(values);
    divided.AddMatMat(1, rotated, kNoTrans, basis, kTrans, 0);
    return divided;
  }

  SpMatrix<double> q_;
  Matrix<double> y_;
  SpMatrix<double> p_;
};

// With T * P1 * T' = I and T * P2 * T' = diag(d), and M = T' * N, each row of N is a problem of its
// own, whose curvature is Q1 + d(row) * Q2.
double ImproveTwoTerms(const Matrix<double>& g, const SpMatrix<double>& p1,
                       const SpMatrix<double>& p2, const SpMatrix<double>& q1,
                       const SpMatrix<double>& q2, const SolverOptions& options,
                       MatrixBase<double>* m) {
  const int32 rows = m->NumRows(), cols = m->NumCols();
  TpMatrix<double> whitener(rows);
  internal::WithContext("P1", [&] { whitener.Cholesky(p1); });
  whitener.Invert();
  SpMatrix<double> whitened(rows);
  whitened.AddTp2Sp(1, whitener, kNoTrans, p2);
  Vector<double> d(rows);
  Matrix<double> rotation(rows, rows), t(rows, rows);
  internal::WithContext("P2", [&] { whitened.SymPosSemiDefEig(&d, &rotation); });
  t.AddMatTp(1, rotation, kTrans, whitener, kNoTrans, 0);

  Matrix<double> linear(rows, cols), weighted(rows, cols), n(rows, cols);
  linear.AddMatMat(1, t, kNoTrans, g, kNoTrans, 0);
  weighted.AddSpMat(1, p1, *m, kNoTrans, 0);  // T * P1 is the inverse of T'.
  n.AddMatMat(1, t, kNoTrans, weighted, kNoTrans, 0);
  double gain = 0;
  for (int32 row = 0; row < rows; ++row) {
    SpMatrix<double> curvature(q1);
    curvature.AddSp(d(row), q2);
    SubMatrix<double> unknown = n.RowRange(row, 1);
    gain += Quadratic(std::move(curvature), Matrix<double>(linear.RowRange(row, 1)))
                .ImproveExactlyIfPossible(options, &unknown);
  }
  m->AddMatMat(1, t, kTrans, n, kNoTrans, 0);
  return gain;
}

template <class Real>
void CheckCurvature(const char* call, const SpMatrix<Real>& s, internal::Axis axis,
                    const internal::Layout& unknown) {
  const bool is_rows = axis == internal::Axis::kRows;
  if (s.NumRows() == (is_rows ? unknown.rows : unknown.cols)) return;
  internal::ThrowMisfit(call, internal::packed::Symmetric(s).Square(), unknown,
                        unknown.is_vector ? "the first needs a row for each element of the second"
                        : is_rows         ? "P needs as many rows as M"
                                          : "Q needs as many columns as M");
}

/// Returns improve(a copy of M in double), and then stores that copy, so a failure changes nothing.
template <class Real, class Improve>
Real ImproveInDouble(const char* call, const SolverOptions& options, MatrixBase<Real>* m,
                     const Improve& improve) {
  options.Check();
  if (m->NumRows() == 0) return 0;
  const auto context = [&] { return call + (" for " + options.name); };
  return internal::WithContext(context, [&] {
    Matrix<double> copy(*m);
    const double gain = improve(&copy);
    if (copy.LargestAbsElem() > std::numeric_limits<Real>::max()) {
      CUMATRIX_THROW << "the solution is too large for its type";
    }
    m->CopyFromMat(copy);
    return static_cast<Real>(gain);
  });
}

template <class Real>
SubMatrix<Real> AsOneRow(const VectorBase<Real>& v) {
  return {v.Data(), std::min(v.Dim(), 1), v.Dim(), v.Dim()};
}

}  // namespace

void SolverOptions::Check() const {
  if (!(K > 10)) CUMATRIX_THROW << "SolverOptions: K must be above 10, not " << K;
  if (!(eps < 1e-10)) CUMATRIX_THROW << "SolverOptions: eps must be below 1e-10, not " << eps;
}

template <class Real>
Real SolveQuadraticProblem(const SpMatrix<Real>& h, const VectorBase<Real>& g,
                           const SolverOptions& options, VectorBase<Real>* x) {
  const char* call = "SolveQuadraticProblem";
  internal::CheckSameShape(call, SpanOf(g), SpanOf(*x));
  CheckCurvature(call, h, internal::Axis::kCols, SpanOf(*x));
  SubMatrix<Real> row = AsOneRow(*x);
  return ImproveInDouble(call, options, &row, [&](Matrix<double>* copy) {
    return Quadratic(SpMatrix<double>(h), Matrix<double>(AsOneRow(g)))
        .ImproveWithFloor(options, copy);
  });
}

template <class Real>
Real SolveQuadraticMatrixProblem(const SpMatrix<Real>& q, const MatrixBase<Real>& y,
                                 const SpMatrix<Real>& p, const SolverOptions& options,
                                 MatrixBase<Real>* m) {
  const char* call = "SolveQuadraticMatrixProblem";
  internal::CheckSameShape(call, SpanOf(y), SpanOf(*m));
  CheckCurvature(call, q, internal::Axis::kCols, SpanOf(*m));
  CheckCurvature(call, p, internal::Axis::kRows, SpanOf(*m));
  return ImproveInDouble(call, options, m, [&](Matrix<double>* copy) {
    return Quadratic(SpMatrix<double>(q), Matrix<double>(y), SpMatrix<double>(p))
        .ImproveWithFloor(options, copy);
  });
}

template <class Real>
Real SolveDoubleQuadraticMatrixProblem(const MatrixBase<Real>& g, const SpMatrix<Real>& p1,
                                       const SpMatrix<Real>& p2, const SpMatrix<Real>& q1,
                                       const SpMatrix<Real>& q2, const SolverOptions& options,
                                       MatrixBase<Real>* m) {
  const char* call = "SolveDoubleQuadraticMatrixProblem";
  internal::CheckSameShape(call, SpanOf(g), SpanOf(*m));
  for (const auto* p : {&p1, &p2}) CheckCurvature(call, *p, internal::Axis::kRows, SpanOf(*m));
  for (const auto* q : {&q1, &q2}) CheckCurvature(call, *q, internal::Axis::kCols, SpanOf(*m));
  return ImproveInDouble(call, options, m, [&](Matrix<double>* copy) {
    using Sp = SpMatrix<double>;
    return ImproveTwoTerms(Matrix<double>(g), Sp(p1), Sp(p2), Sp(q1), Sp(q2), options, copy);
  });
}

#define CUMATRIX_COMPILE(Real)                                                              \
  template Real SolveQuadraticProblem(const SpMatrix<Real>&, const VectorBase<Real>&,       \
                                      const SolverOptions&, VectorBase<Real>*);             \
  template Real SolveQuadraticMatrixProblem(const SpMatrix<Real>&, const MatrixBase<Real>&, \
                                            const SpMatrix<Real>&, const SolverOptions&,    \
                                            MatrixBase<Real>*);                             \
  template Real SolveDoubleQuadraticMatrixProblem(                                          \
      const MatrixBase<Real>&, const SpMatrix<Real>&, const SpMatrix<Real>&,                \
      const SpMatrix<Real>&, const SpMatrix<Real>&, const SolverOptions&, MatrixBase<Real>*);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
