#include "matrix/algebra/matrix-algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "matrix/algebra/factorise.h"
#include "matrix/algebra/host-inverse.h"
#include "matrix/algebra/orthonormal-rows.h"
#include "matrix/algebra/spectra.h"
#include "matrix/host-math.h"

namespace kaldi {
namespace internal {
namespace {

// An output that may be null has the shape that the decomposition of `input` needs.
template <class Output>
void CheckOutput(const char* call, const Layout& input, const Output* output, int32 rows,
                 int32 cols) {
  if (output == nullptr) return;
  auto needed = SpanOf(*output);
  if (needed.rows == rows && needed.cols == cols) return;
  needed.rows = rows;
  needed.cols = cols;
  CUMATRIX_THROW << call << ": " << input << " needs " << Layout(needed) << " for an output, not "
                 << Layout(SpanOf(*output));
}

template <class Real>
Vector<double> SingularValuesOf(const char* call, const MatrixBase<Real>& a) {
  if (a.NumRows() == 0) CUMATRIX_THROW << call << ": an empty matrix has no singular values";
  return algebra::SingularSpectrum(call, Matrix<double>(a), false, false).values;
}

// P * D * the inverse of P
Matrix<double> Recomposed(const algebra::GeneralSpectrum& spectrum,
                          const MatrixBase<double>& inverse) {
  const int32 rows = inverse.NumRows();
  Matrix<double> d(rows, rows), product(rows, rows);
  CreateEigenvalueMatrix(spectrum.real, spectrum.imag, &d);
  product.AddMatMatMat(1, spectrum.vectors, kNoTrans, d, kNoTrans, inverse, kNoTrans, 0);
  return product;
}

}  // namespace

template <class Traits, class Real>
void MatrixAlgebra<Traits, Real>::Invert(Real* log_det, Real* det_sign, bool inverse_needed) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  if (inverse_needed) return algebra::InvertOnHost(y, log_det, det_sign);
  algebra::WorkingCopy<Traits>("Invert", y).Eliminate().Report(log_det, det_sign);
}

template <class Traits, class Real>
Real MatrixAlgebra<Traits, Real>::LogDet(Real* det_sign) const {
  Real log_det = 0;
  algebra::WorkingCopy<Traits> copy("LogDet", SpanOf(AsMatrixBase(this)));
  copy.Eliminate().Report(&log_det, det_sign);
  return log_det;
}

template <class Traits, class Real>
void MatrixAlgebra<Traits, Real>::Eig(MatrixBase<Real>* p, VectorBase<Real>* eigs_real,
                                      VectorBase<Real>* eigs_imag) const {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const algebra::WorkingCopy<Traits> copy("Eig", y);
  CheckOutput("Eig", y, p, y.rows, y.rows);
  CheckOutput("Eig", y, eigs_real, 1, y.rows);
  CheckOutput("Eig", y, eigs_imag, 1, y.rows);
  const algebra::GeneralSpectrum spectrum("Eig", copy.View());
  if (p != nullptr) p->CopyFromMat(spectrum.vectors);
  if (eigs_real != nullptr) eigs_real->CopyFromVec(spectrum.real);
  if (eigs_imag != nullptr) eigs_imag->CopyFromVec(spectrum.imag);
}

template <class Traits, class Real>
bool MatrixAlgebra<Traits, Real>::Power(Real power) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const algebra::WorkingCopy<Traits> copy("Power", y);
  algebra::GeneralSpectrum spectrum("Power", copy.View());
  // With too few eigenvectors, P is singular or the decomposition does not give Y back.
  const auto inverse = algebra::WorkingCopy<Traits>("Power", SpanOf(spectrum.vectors)).TryInverse();
  if (!inverse || !copy.View().ApproxEqual(Recomposed(spectrum, inverse->View()), 1e-6F)) {
    return false;
  }
  for (int32 i = 0; i < y.rows; ++i) {
    if (!AttemptComplexPower<double>(&spectrum.real(i), &spectrum.imag(i), power)) return false;
  }
  copy.View().CopyFromMat(Recomposed(spectrum, inverse->View()));
  copy.CopyTo(y);
  return true;
}

template <class Traits, class Real>
void MatrixAlgebra<Traits, Real>::SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p,
                                                   Real check_thresh) const {
  constexpr const char* kCall = "SymPosSemiDefEig";
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const algebra::WorkingCopy<Traits> copy(kCall, y);
  CheckOutput(kCall, y, s, 1, y.rows);
  CheckOutput(kCall, y, p, y.rows, y.rows);
  algebra::SymmetricSpectrum spectrum(kCall, copy.View());
  if (!copy.View().IsSymmetric())
    CUMATRIX_THROW << kCall << ": " << Layout(y) << " is not symmetric";
  Vector<double> negative = spectrum.values;
  negative.ApplyCeiling(0);
  if (negative.Norm(2) > check_thresh * spectrum.values.Norm(2)) {
    KALDI_WARN << "the matrix is not positive semidefinite: eigenvalues down to " << negative.Min()
               << " are set to 0";
  }
  spectrum.values.ApplyFloor(0);
  s->CopyFromVec(spectrum.values);
  if (p != nullptr) p->CopyFromMat(spectrum.vectors);
}

template <class Traits, class Real>
void MatrixAlgebra<Traits, Real>::Svd(VectorBase<Real>* s, MatrixBase<Real>* u,
                                      MatrixBase<Real>* vt) const {
  const MatrixBase<Real>& y = AsMatrixBase(this);
  const int32 count = std::min(y.NumRows(), y.NumCols());
  CheckOutput("Svd", SpanOf(y), s, 1, count);
  CheckOutput("Svd", SpanOf(y), u, y.NumRows(), count);
  CheckOutput("Svd", SpanOf(y), vt, count, y.NumCols());
  const algebra::SingularSpectrum spectrum("Svd", Matrix<double>(y), u != nullptr, vt != nullptr);
  s->CopyFromVec(spectrum.values);
  if (u != nullptr) u->CopyFromMat(spectrum.u);
  if (vt != nullptr) vt->CopyFromMat(spectrum.vt);
}

template <class Traits, class Real>
Real MatrixAlgebra<Traits, Real>::MinSingularValue() const {
  return static_cast<Real>(SingularValuesOf("MinSingularValue", AsMatrixBase(this)).Min());
}

template <class Traits, class Real>
Real MatrixAlgebra<Traits, Real>::Cond() const {
  const Vector<double> values = SingularValuesOf("Cond", AsMatrixBase(this));
  if (values.Min() == 0) return std::numeric_limits<Real>::infinity();
  return static_cast<Real>(values.Max() / values.Min());
}

template <class Traits, class Real>
void MatrixAlgebra<Traits, Real>::OrthogonalizeRows() {
  MatrixBase<Real>& y = AsMatrixBase(this);
  if (y.NumRows() > y.NumCols()) {
    CUMATRIX_THROW << "OrthogonalizeRows: " << Layout(SpanOf(y)) << " has more rows than columns";
  }
  Matrix<double> copy(y);
  if (!algebra::FitsIn<Traits, double>(SpanOf(copy))) {
    KALDI_WARN << "rows that hold NaN or infinity are replaced by random ones";
  }
  for (int32 r = 0; r < y.NumRows(); ++r) algebra::OrthonormalizeRow(r, &copy);
  y.CopyFromMat(copy);
}

template class MatrixAlgebra<HostTraits, float>;
template class MatrixAlgebra<HostTraits, double>;

}  // namespace internal

template <class Real>
void SortSvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt,
             bool sort_on_absolute_value) {
  if (u != nullptr) CheckOnePer(internal::Axis::kCols, "SortSvd", SpanOf(*u), SpanOf(*s));
  if (vt != nullptr) CheckOnePer(internal::Axis::kRows, "SortSvd", SpanOf(*vt), SpanOf(*s));
  const Vector<Real> values = *s;
  const auto key = [&](MatrixIndexT i) {
    if (std::isnan(values(i))) return -std::numeric_limits<Real>::infinity();
    return sort_on_absolute_value ? std::abs(values(i)) : values(i);
  };
  std::vector<MatrixIndexT> order(s->Dim());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return key(a) > key(b); });
  for (int32 i = 0; i < s->Dim(); ++i) (*s)(i) = values(order[i]);
  if (u != nullptr) u->CopyCols(Matrix<Real>(*u), order.data());
  if (vt != nullptr) vt->CopyRows(Matrix<Real>(*vt), order.data());
}

template <class Real>
void CreateEigenvalueMatrix(const VectorBase<Real>& real, const VectorBase<Real>& imag,
                            MatrixBase<Real>* d) {
  constexpr const char* kCall = "CreateEigenvalueMatrix";
  const int32 count = real.Dim();
  internal::CheckSameShape(kCall, SpanOf(real), SpanOf(imag));
  internal::CheckOutput(kCall, SpanOf(real), d, count, count);
  Matrix<Real> blocks(count, count);
  for (int32 i = 0; i < count; ++i) {
    blocks(i, i) = real(i);
    if (imag(i) == 0) continue;
    const int32 first = i++;
    if (i == count || !ApproxEqual(real(first), real(i)) || !ApproxEqual(imag(first), -imag(i))) {
      CUMATRIX_THROW << kCall << ": eigenvalue " << first << " is not followed by its conjugate";
    }
    blocks(i, i) = real(first);
    blocks(first, i) = imag(first);
    blocks(i, first) = -imag(first);
  }
  d->CopyFromMat(blocks);
}

template <class Real>
bool AttemptComplexPower(Real* x_re, Real* x_im, Real power) {
  namespace host = internal::host;
  const double re = *x_re, im = *x_im;
  if (im == 0 && (re < 0 || (re == 0 && power < 0))) return false;
  const double radius = host::Pow(host::Hypot(re, im), double{power});
  const double angle = im == 0 ? 0 : power * host::Atan2(im, re);
  *x_re = static_cast<Real>(radius * host::Cos(angle));
  *x_im = angle == 0 ? 0 : static_cast<Real>(radius * host::Sin(angle));
  return true;
}

#define CUMATRIX_COMPILE(Real)                                                           \
  template void SortSvd(VectorBase<Real>*, MatrixBase<Real>*, MatrixBase<Real>*, bool);  \
  template void CreateEigenvalueMatrix(const VectorBase<Real>&, const VectorBase<Real>&, \
                                       MatrixBase<Real>*);                               \
  template bool AttemptComplexPower(Real*, Real*, Real);

CUMATRIX_COMPILE(float)
CUMATRIX_COMPILE(double)

}  // namespace kaldi
