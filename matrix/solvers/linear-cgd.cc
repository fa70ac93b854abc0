#include <algorithm>
#include <cmath>
#include <limits>

#include "matrix/optimization.h"
#include "matrix/sp-matrix.h"

namespace kaldi {
namespace {

int32 ConjugateGradients(const LinearCgdOptions& options, const SpMatrix<double>& a,
                         const Vector<double>& b, Vector<double>* x) {
  const auto squared = [](double value) { return value * value; };
  Vector<double> residual(b.Dim()), image(b.Dim());
  const auto recompute_residual = [&] {
    residual.CopyFromVec(b);
    residual.AddSpVec(-1, a, *x, 1);
    return VecVec(residual, residual);
  };

  // Each error is a squared norm of the residual.
  const double first_error = recompute_residual();
  if (first_error == 0) return 0;
  const double tolerated = std::max(squared(options.max_error), std::numeric_limits<double>::min());
  const double drift = squared(options.recompute_residual_factor);
  double error = first_error, recomputed_error = first_error;

  constexpr int32 kSpareForRounding = 5;
  const Vector<double> start(*x);
  Vector<double> direction(residual);
  int32 done = 0;
  for (; done < b.Dim() + kSpareForRounding && done != options.max_iters; ++done) {
    image.AddSpVec(1, a, direction, 0);
    const double curvature = VecVec(direction, image);
    const double length = VecVec(direction, residual) / curvature;
    if (!(curvature > 0 && std::isfinite(length))) {
      // This copes with a singular A, and names any other fault.
      SolveQuadraticProblem(a, b, SolverOptions("LinearCgd"), x);
      return done;
    }
    x->AddVec(length, direction);
    residual.AddVec(-length, image);
    double next_error = VecVec(residual, residual);
    if (next_error < drift * recomputed_error || drift * next_error > recomputed_error) {
      next_error = recomputed_error = recompute_residual();
    }
    if (next_error <= tolerated) return done;
    direction.AddVec(1, residual, next_error / error);
    error = next_error;
  }

  if (error > first_error + 1e-10 * VecVec(b, b)) {
    KALDI_WARN << "in " << done << " iterations the squared residual rose from " << first_error
               << " to " << error << ", so SolveQuadraticProblem takes over";
    x->CopyFromVec(start);
    SolveQuadraticProblem(a, b, SolverOptions("LinearCgd"), x);
  }
  return done;
}

}  // namespace

template <class Real>
int32 LinearCgd(const LinearCgdOptions& options, const SpMatrix<Real>& a, const VectorBase<Real>& b,
                VectorBase<Real>* x) {
  internal::CheckSameShape("LinearCgd", SpanOf(b), SpanOf(*x));
  internal::packed::CheckOnePerRow("LinearCgd", internal::packed::Symmetric(a), SpanOf(b));
  if (!(options.recompute_residual_factor <= 1)) {
    CUMATRIX_THROW << "LinearCgd: recompute_residual_factor must be at most 1, not "
                   << options.recompute_residual_factor;
  }
  Vector<double> solution(*x);
  const int32 done = ConjugateGradients(options, SpMatrix<double>(a), Vector<double>(b), &solution);
  x->CopyFromVec(solution);
  return done;
}

#define CUMATRIX_COMPILE(Real)                                             \
  template int32 LinearCgd(const LinearCgdOptions&, const SpMatrix<Real>&, \
                           const VectorBase<Real>&, VectorBase<Real>*);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
