// The members that only the host's symmetric matrices have.
#include "matrix/sp-matrix.h"

#include <algorithm>
#include <cmath>

#include "matrix/algebra/factorise.h"
#include "matrix/algebra/orthonormal-rows.h"
#include "matrix/algebra/spectra.h"
#include "matrix/host-math.h"

namespace kaldi {
namespace {

using internal::algebra::SymmetricSpectrum;
using internal::packed::Symmetric;

// Calls visit(how far below the diagonal, value) on each stored element. False if one is NaN.
template <class Real, class Visit>
bool VisitNumbers(const SpMatrix<Real>& s, const Visit& visit) {
  const Real* value = s.Data();
  for (int32 r = 0; r < s.NumRows(); ++r) {
    for (int32 c = 0; c <= r; ++c, ++value) {
      if (std::isnan(*value)) return false;
      visit(r - c, double{*value});
    }
  }
  return true;
}

template <class Real>
bool IsNearScaledUnit(const SpMatrix<Real>& s, double scale, Real cutoff) {
  double gap = 0;
  const auto widen = [&](int32 below, double x) {
    gap = std::max(gap, std::abs(below == 0 ? x - scale : x));
  };
  return VisitNumbers(s, widen) && gap <= cutoff;
}

template <class Real>
SymmetricSpectrum SpectrumOf(const char* call, const SpMatrix<Real>& s, bool with_vectors = true) {
  return {call, Matrix<double>(s), with_vectors};
}

void ZeroNegativeValues(const char* call, double tolerance, Vector<double>* values) {
  if (values->Dim() > 0 && -values->Min() > tolerance * values->Max()) {
    CUMATRIX_THROW << call << ": the matrix is not positive semidefinite: its eigenvalues run from "
                   << values->Min() << " to " << values->Max();
  }
  values->ApplyFloor(0);
}

// `p` may be null.
template <class Real>
void CheckOutputs(const char* call, const SpMatrix<Real>& y, const VectorBase<Real>& s,
                  const MatrixBase<Real>* p) {
  internal::packed::CheckOnePerRow(call, Symmetric(y), SpanOf(s));
  if (p != nullptr) internal::packed::CheckAlike(call, Symmetric(y), SpanOf(*p));
}

// y = vectors * diag(values) * vectors'
template <class Real>
void Rebuild(const char* call, const SymmetricSpectrum& spectrum, SpMatrix<Real>* y) {
  SpMatrix<double> rebuilt(y->NumRows(), kUndefined);
  rebuilt.AddMat2Vec(1, spectrum.vectors, kNoTrans, spectrum.values);
  internal::algebra::CheckResultFits<internal::HostTraits, Real>(call, PackedElementsOf(rebuilt));
  y->CopyFromSp(rebuilt);
}

}  // namespace

template <class Real>
bool SpMatrix<Real>::IsZero(Real cutoff) const {
  return IsNearScaledUnit(*this, 0, cutoff);
}

template <class Real>
bool SpMatrix<Real>::IsUnit(Real cutoff) const {
  return IsNearScaledUnit(*this, 1, cutoff);
}

template <class Real>
bool SpMatrix<Real>::IsDiagonal(Real cutoff) const {
  double on = 0, off = 0;
  const auto add = [&](int32 below, double x) { (below == 0 ? on : off) += std::abs(x); };
  return VisitNumbers(*this, add) && (off == 0 || off <= cutoff * on);
}

template <class Real>
bool SpMatrix<Real>::IsTridiagonal(Real cutoff) const {
  double inside = 0, outside = 0;
  const auto raise = [&](int32 below, double x) {
    double& largest = below <= 1 ? inside : outside;
    largest = std::max(largest, std::abs(x));
  };
  return VisitNumbers(*this, raise) && (outside == 0 || outside <= cutoff * inside);
}

template <class Real>
void SpMatrix<Real>::Eig(VectorBase<Real>* s, MatrixBase<Real>* p) const {
  CheckOutputs("Eig", *this, *s, p);
  const SymmetricSpectrum spectrum = SpectrumOf("Eig", *this, p != nullptr);
  s->CopyFromVec(spectrum.values);
  if (p != nullptr) p->CopyFromMat(spectrum.vectors);
}

template <class Real>
void SpMatrix<Real>::SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p,
                                      Real tolerance) const {
  CheckOutputs("SymPosSemiDefEig", *this, *s, p);
  SymmetricSpectrum spectrum = SpectrumOf("SymPosSemiDefEig", *this, p != nullptr);
  ZeroNegativeValues("SymPosSemiDefEig", tolerance, &spectrum.values);
  s->CopyFromVec(spectrum.values);
  if (p != nullptr) p->CopyFromMat(spectrum.vectors);
}

template <class Real>
void SpMatrix<Real>::TopEigs(VectorBase<Real>* s, MatrixBase<Real>* p,
                             MatrixIndexT lanczos_dim) const {
  const int32 rows = this->NumRows(), wanted = s->Dim();
  if (wanted > rows || p->NumCols() != wanted || (wanted > 0 && p->NumRows() != rows) ||
      (lanczos_dim > 0 && lanczos_dim < wanted)) {
    CUMATRIX_THROW << "TopEigs: cannot put " << wanted << " eigenvectors of "
                   << internal::Layout(Symmetric(*this).Square()) << " in "
                   << internal::Layout(SpanOf(*p)) << " with lanczos_dim " << lanczos_dim;
  }
  if (wanted == 0) return;
  const SpMatrix<double> y(*this);
  internal::algebra::CheckFinite<internal::HostTraits>("TopEigs", PackedElementsOf(y));

  // Each row of the basis is Y times the one before, made orthogonal to all before it.
  const int32 steps =
      std::min(rows, lanczos_dim > 0 ? lanczos_dim : wanted + std::max(50, wanted / 2));
  Matrix<double> basis(steps, rows), images(steps, rows), projected(steps, steps);
  for (int32 step = 0; step < steps; ++step) {
    if (step > 0) basis.Row(step).CopyFromVec(images.Row(step - 1));
    internal::algebra::OrthonormalizeRow(step, &basis);
    images.Row(step).AddSpVec(1, y, basis.Row(step), 0);
  }
  projected.AddMatMat(1, basis, kNoTrans, images, kTrans, 0);

  SymmetricSpectrum spectrum("TopEigs", projected);
  SortSvd(&spectrum.values, &spectrum.vectors);
  Matrix<double> vectors(rows, wanted);
  vectors.AddMatMat(1, basis, kTrans, spectrum.vectors.ColRange(0, wanted), kNoTrans, 0);
  s->CopyFromVec(spectrum.values.Range(0, wanted));
  p->CopyFromMat(vectors);
}

template <class Real>
Real SpMatrix<Real>::MaxAbsEig() const {
  const Vector<double> values = SpectrumOf("MaxAbsEig", *this, false).values;
  return values.Dim() == 0 ? 0 : static_cast<Real>(std::max(values.Max(), -values.Min()));
}

template <class Real>
Real SpMatrix<Real>::Cond() const {
  return Matrix<Real>(*this).Cond();
}

template <class Real>
void SpMatrix<Real>::PrintEigs(const char* name) const {
  KALDI_LOG << "PrintEigs: " << name << ": "
            << Vector<Real>(SpectrumOf("PrintEigs", *this, false).values);
}

template <class Real>
void SpMatrix<Real>::ApplyPow(Real exponent) {
  if (exponent == 1) return;
  SymmetricSpectrum spectrum = SpectrumOf("ApplyPow", *this);
  Vector<double>& values = spectrum.values;
  ZeroNegativeValues("ApplyPow", 0.001, &values);
  for (int32 i = 0; i < values.Dim(); ++i) values(i) = internal::host::Pow(values(i), exponent);
  Rebuild("ApplyPow", spectrum, this);
}

template <class Real>
int SpMatrix<Real>::ApplyFloor(Real floor) {
  SymmetricSpectrum spectrum = SpectrumOf("ApplyFloor", *this);
  MatrixIndexT floored = 0;
  spectrum.values.ApplyFloor(floor, &floored);
  if (floored > 0) Rebuild("ApplyFloor", spectrum, this);
  return floored;
}

template <class Real>
int SpMatrix<Real>::ApplyFloor(const SpMatrix& floor, Real alpha, bool verbose) {
  internal::packed::CheckAlike("ApplyFloor", Symmetric(*this), Symmetric(floor).Square());
  // Y is floored at 1 in the coordinates where alpha * floor is the identity.
  internal::algebra::WorkingCopy<internal::HostTraits> root("ApplyFloor", Symmetric(floor));
  root.View().Scale(alpha);
  root.Cholesky();
  SpMatrix<double> whitened(*this);
  whitened.AddMat2Sp(1, root.TriangularInverse().View(), kNoTrans, whitened);
  SymmetricSpectrum spectrum = SpectrumOf("ApplyFloor", whitened);
  if (verbose) KALDI_LOG << "ApplyFloor: flooring these eigenvalues at 1: " << spectrum.values;
  MatrixIndexT floored = 0;
  spectrum.values.ApplyFloor(1, &floored);
  if (floored == 0) return 0;
  spectrum.vectors.AddMatMat(1, root.View(), kNoTrans, Matrix<double>(spectrum.vectors), kNoTrans,
                             0);
  Rebuild("ApplyFloor", spectrum, this);
  return floored;
}

template <class Real>
MatrixIndexT SpMatrix<Real>::LimitCond(Real max_cond, bool invert) {
  constexpr double kLowestFloor = 1.0e-40;
  if (!(max_cond > 0)) CUMATRIX_THROW << "LimitCond: max_cond must be positive, not " << max_cond;
  if (this->NumRows() == 0) return 0;
  SymmetricSpectrum spectrum = SpectrumOf("LimitCond", *this);
  Vector<double>& values = spectrum.values;
  ZeroNegativeValues("LimitCond", 0.001, &values);
  const double floor = std::max(values.Max() / max_cond, kLowestFloor);
  const auto floored = std::count_if(values.Data(), values.Data() + values.Dim(),
                                     [&](double value) { return value <= floor; });
  values.ApplyFloor(floor);
  if (invert) values.InvertElements();
  Rebuild("LimitCond", spectrum, this);
  return static_cast<MatrixIndexT>(floored);
}

template <class Real>
void SpMatrix<Real>::Tridiagonalize(MatrixBase<Real>* q) {
  if (q != nullptr) internal::packed::CheckAlike("Tridiagonalize", Symmetric(*this), SpanOf(*q));
  const internal::algebra::TridiagonalForm form("Tridiagonalize", Matrix<double>(*this));
  this->SetZero();
  this->AddDiagVec(1, form.diagonal);
  for (int32 i = 0; i < form.below_diagonal.Dim(); ++i) {
    (*this)(i + 1, i) = static_cast<Real>(form.below_diagonal(i));
  }
  if (q != nullptr) q->CopyFromMat(form.q);
}

template <class Real>
void SpMatrix<Real>::Qr(MatrixBase<Real>* q) {
  if (q != nullptr) {
    internal::CheckChain("Qr", {Symmetric(*this).Square(), SpanOf(*q)}, SpanOf(*q));
  }
  const SymmetricSpectrum spectrum = SpectrumOf("Qr", *this, q != nullptr);
  if (q != nullptr) {
    q->AddMatMat(1, Matrix<Real>(spectrum.vectors), kTrans, Matrix<Real>(*q), kNoTrans, 0);
  }
  this->SetZero();
  this->AddDiagVec(1, spectrum.values);
}

template class SpMatrix<float>;
template class SpMatrix<double>;

}  // namespace kaldi
