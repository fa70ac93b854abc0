// Fourier transforms, optimisers and NumPy arrays.
#include <algorithm>
#include <cmath>
#include <limits>

#include "calls.h"

namespace kaldi::compat {
namespace {

template <class Real>
Vector<Real> Signal(int length) {
  return Vector<Real>(Mixed<Real>(1, length, 3).Row(0));
}

template <class Real>
void FourierCalls() {
  using V = Vector<Real>;
  for (const bool forward : {true, false}) {
    Topic(forward ? "forward" : "inverse");
    const V two = Signal<Real>(2), four = Signal<Real>(4), sixteen = Signal<Real>(16);
    const V thirty = Signal<Real>(30), with_prime = Signal<Real>(22), large = Signal<Real>(64);
    V work;
    ON(two, ComplexFft(&y, forward));
    ON(sixteen, ComplexFft(&y, forward));
    ON(thirty, ComplexFft(&y, forward, &work));
    ON(with_prime, ComplexFft(&y, forward));
    ON(thirty, ComplexFt(thirty, &y, forward));
    ON(two, RealFft(&y, forward));
    ON(sixteen, RealFft(&y, forward));
    ON(thirty, RealFft(&y, forward));
    ON(with_prime, RealFft(&y, forward));
    ON(thirty, RealFftInefficient(&y, forward));

    SplitRadixComplexFft<Real> complex_fft(8);
    SplitRadixRealFft<Real> real_fft(64);
    const SplitRadixComplexFft<Real> complex_copy(complex_fft);
    const SplitRadixRealFft<Real> real_copy(real_fft);
    std::vector<Real> buffer;
    ON(sixteen, complex_fft.Compute(y.Data(), forward));
    ON(sixteen, complex_copy.Compute(y.Data(), forward, &buffer));
    ON(sixteen, complex_copy.Compute(y.Data(), y.Data() + 8, forward));
    ON(large, real_fft.Compute(y.Data(), forward));
    ON(large, real_copy.Compute(y.Data(), forward, &buffer));
    ON(four, SplitRadixRealFft<Real>(4).Compute(y.Data(), forward));
  }
}

/// A copy of `options` with one field changed.
template <class Options, class Field, class Value>
Options With(Options options, Field Options::*field, Value value) {
  options.*field = static_cast<Field>(value);
  return options;
}

template <class Real>
void QuadraticCalls() {
  using M = Matrix<Real>;
  using Sp = SpMatrix<Real>;
  Topic("quadratic");
  INPUTS(M, Vector<Real>);
  const Vector<Real> start(square.Row(0));
  const Sp h(definite), h2(Definite<Real>(2));
  Sp wide(4), wide2(4), singular(3);
  wide.AddMat2(1, a, kTrans, 0);
  wide.AddToDiag(1);
  wide2.AddMat2(1, b, kTrans, 0);
  singular.AddMat2(1, thin, kNoTrans, 0);

  const SolverOptions plain;
  const auto tight =
      With(With(plain, &SolverOptions::K, 16), &SolverOptions::print_debug_output, 0);
  const auto whole = With(tight, &SolverOptions::optimize_delta, false);
  const auto scaled = With(tight, &SolverOptions::diagonal_precondition, true);
  ASK(plain.K, plain.eps * 1e40 > 0.99, plain.name, plain.optimize_delta,
      plain.diagonal_precondition, plain.print_debug_output, SolverOptions("x").name);
  ON(start, Note(SolveQuadraticProblem(h, w, plain, &y)));
  ON(start, Note(SolveQuadraticProblem(singular, w, tight, &y)));
  ON(start, Note(SolveQuadraticProblem(singular, w, whole, &y)));
  ON(start, Note(SolveQuadraticProblem(singular, w, scaled, &y)));
  ON(start, Note(SolveQuadraticProblem(Sp(3), w, plain, &y)));
  ON(a, Note(SolveQuadraticMatrixProblem(wide, b, h, plain, &y)));
  ON(a, Note(SolveQuadraticMatrixProblem(wide2, pos, h, tight, &y)));
  ON(a, Note(SolveQuadraticMatrixProblem(wide2, pos, h, whole, &y)));
  ON(a, Note(SolveQuadraticMatrixProblem(wide2, pos, singular, scaled, &y)));
  ON(a, Note(SolveDoubleQuadraticMatrixProblem(pos, h, h2, wide, wide2, plain, &y)));
  ON(a, Note(SolveDoubleQuadraticMatrixProblem(pos, h, singular, wide, wide2, plain, &y)));

  const LinearCgdOptions cgd;
  ASK(cgd.max_iters, cgd.max_error, cgd.recompute_residual_factor);
  ON(u, LinearCgd(cgd, wide, v, &y));
  ON(u, Note(LinearCgd(With(cgd, &LinearCgdOptions::max_iters, 0), wide, v, &y)));
  ON(u, Note(LinearCgd(With(cgd, &LinearCgdOptions::max_iters, 2), wide, v, &y)));
  ON(u, Note(LinearCgd(With(cgd, &LinearCgdOptions::max_error, 0.01), wide, v, &y)));
  ON(u, Note(LinearCgd(With(cgd, &LinearCgdOptions::max_error, 100), wide, v, &y)));
}

/// Notes each point that L-BFGS proposes for the sum of (i + 1) * x - log(x), or for its negative.
/// From the call `first_hessian` on, it is given the second derivatives.
template <class Real>
void NoteLbfgs(const LbfgsOptions& options, int calls, int first_hessian = 1000) {
  const Real sign = options.minimize ? 1 : -1;
  Vector<Real> gradient(3), hessian(3);
  OptimizeLbfgs<Real> lbfgs(Positive<Real>(1, 3, 2).Row(0), options);
  Note(lbfgs.RecentStepLength());
  for (int call = 0; call < calls; ++call) {
    const VectorBase<Real>& x = lbfgs.GetProposedValue();
    Real loss = 0;
    for (int i = 0; i < 3; ++i) {
      const auto weight = static_cast<Real>(i + 1);
      loss += x(i) > 0 ? weight * x(i) - std::log(x(i)) : std::numeric_limits<Real>::infinity();
      gradient(i) = sign * (weight - 1 / x(i));
      hessian(i) = sign / (x(i) * x(i));
    }
    if (call >= first_hessian && std::isfinite(loss)) {
      lbfgs.DoStep(sign * loss, gradient, hessian);
    } else {
      lbfgs.DoStep(sign * loss, gradient);
    }
    Note(lbfgs.GetProposedValue());
  }
  Real best = 0;
  Note(lbfgs.GetValue(&best));
  Note(best, lbfgs.RecentStepLength());
}

template <class Real>
void LbfgsCalls() {
  using O = LbfgsOptions;
  Topic("lbfgs");
  const O plain, timid = With(plain, &O::first_step_learning_rate, 0.015625);
  ASK(plain.minimize, plain.m, plain.first_step_learning_rate, plain.first_step_length,
      plain.first_step_impr, plain.c1, plain.c2, plain.d, plain.max_line_search_iters,
      plain.avg_step_length);
  Run("plain", [&] { NoteLbfgs<Real>(plain, 10); });
  Run("maximise", [&] { NoteLbfgs<Real>(O(false), 10); });
  Run("lengthen", [&] { NoteLbfgs<Real>(timid, 12); });
  Run("short-memory", [&] { NoteLbfgs<Real>(With(plain, &O::m, 1), 10); });
  Run("length", [&] { NoteLbfgs<Real>(With(plain, &O::first_step_length, 0.25), 6); });
  Run("gain", [&] { NoteLbfgs<Real>(With(plain, &O::first_step_impr, 0.5), 6); });
  Run("turn-back", [&] { NoteLbfgs<Real>(With(With(timid, &O::d, 8), &O::c2, 0.3), 10); });
  Run("restart-even", [&] { NoteLbfgs<Real>(With(timid, &O::max_line_search_iters, 4), 10); });
  Run("restart-odd", [&] { NoteLbfgs<Real>(With(plain, &O::max_line_search_iters, 1), 6); });
  Run("hessian", [&] { NoteLbfgs<Real>(plain, 8, 1); });
}

template <class Real>
void NumpyCalls() {
  Topic("numpy");
  INPUTS(Matrix<Real>, Vector<Real>);
  NumpyArray<Real> array;
  const auto note = [&] { Note(array.NumElements(), array.Shape(), array[1], *array.Data()); };
  ASK(array.NumElements(), array.Shape());
  ON(u, Pass(NumpyArray<Real>(v), true, &array), note(), y.CopyFromVec(SubVector<Real>(array)));
  ON(thin, Pass(NumpyArray<Real>(a.ColRange(1, 2)), true, &array), note(),
     y.CopyFromMat(SubMatrix<Real>(array)));
  ON(twelve, Pass(NumpyArray<Real>(b), true, &array),
     std::copy(array.begin(), array.end(), y.Data()));
  Run("bytes", [] {
    std::ostringstream bytes;
    NumpyArray<float>(Mixed<float>(2, 3, 1)).Write(bytes, true);
    for (const char byte : bytes.str()) Note(static_cast<unsigned char>(byte));
  });
}

}  // namespace

template <class Real>
void NumericsCalls() {
  FourierCalls<Real>();
  QuadraticCalls<Real>();
  LbfgsCalls<Real>();
  NumpyCalls<Real>();
}

template void NumericsCalls<float>();
template void NumericsCalls<double>();

}  // namespace kaldi::compat
