// Cholesky factors, inverses and determinants, for both devices. They work on a copy in double, so
// that a failure leaves the caller's matrix as it was.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <vector>

#include "base/kaldi-error.h"
#include "kernels/ops/conditioning.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/algebra/solver.h"
#include "matrix/host-math.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/packed/copies.h"
#include "matrix/run.h"
#include "matrix/views.h"

namespace kaldi::internal::algebra {

[[noreturn, gnu::noinline]] inline void ThrowNotFinite(const char* call, const Layout& input) {
  CUMATRIX_THROW << call << ": " << input << " holds NaN or infinity";
}
[[noreturn, gnu::noinline]] inline void ThrowOverflow(const char* call) {
  CUMATRIX_THROW << call << ": the result overflows; the matrix is singular or badly scaled";
}
[[noreturn, gnu::noinline]] inline void ThrowSingular(const char* call, const Layout& input) {
  CUMATRIX_THROW << call << ": " << input << " is singular, so it has no inverse";
}

/// Takes the total of op::DeterminantSensitivity. Rounding seldom leaves a pivot of exactly 0, so
/// this is what tells a singular matrix.
inline bool DeterminantHasTrueDigit(double sensitivity) {
  return sensitivity * std::numeric_limits<double>::epsilon() < 1;
}

/// Whether every element is finite as a Real.
template <class Traits, class Real>
bool FitsIn(const Span<double>& a) {
  return typename Traits::template SubMatrix<double>(a).LargestAbsElem() <=
         std::numeric_limits<Real>::max();
}

template <class Traits>
void CheckFinite(const char* call, const Span<double>& input) {
  if (!FitsIn<Traits, double>(input)) ThrowNotFinite(call, input);
}

template <class Traits, class Real>
void CheckResultFits(const char* call, const Span<double>& result) {
  if (!FitsIn<Traits, Real>(result)) ThrowOverflow(call);
}

/// sign * exp(log_magnitude). The sign is 0 if the matrix is singular.
struct Determinant {
  double log_magnitude = 0;
  int sign = 1;

  /// sign * the product of the factors
  static Determinant Of(int sign, const double* factors, int32 count) {
    Determinant product{0, sign};
    for (int32 i = 0; i < count; ++i) {
      if (factors[i] == 0 || sign == 0) return {kLogZeroDouble, 0};
      product.log_magnitude += host::Log(std::abs(factors[i]));
      product.sign *= factors[i] < 0 ? -1 : 1;
    }
    return product;
  }

  /// Either pointer may be null.
  template <class Real>
  void Report(Real* log_det, Real* det_sign) const {
    if (log_det != nullptr) *log_det = static_cast<Real>(log_magnitude);
    if (det_sign != nullptr) *det_sign = static_cast<Real>(sign);
  }
};

/// The exponent is kept apart, since the digits of a long double depend on the machine.
template <class Real>
double ProductInOrder(const VectorBase<Real>& factors) {
  double fraction = 1;
  int64 exponent = 0;
  for (int32 i = 0; i < factors.Dim(); ++i) {
    int of_factor = 0, of_product = 0;
    fraction = std::frexp(fraction * std::frexp(factors(i), &of_factor), &of_product);
    exponent += of_factor + of_product;
  }
  return std::scalbln(fraction, exponent);
}

/// A square matrix A of doubles, on the device of the matrix that it was copied from.
template <class Traits>
class WorkingCopy {
 public:
  template <class Real>
  WorkingCopy(const char* call, const Span<Real>& source)
      : WorkingCopy(call, source.device, SideOf(call, source)) {
    MapOver<Traits>(source, op::Copy{}, Out<double>(Elements()), In<Real>(source));
  }
  template <class Real>
  WorkingCopy(const char* call, const PackedSpan<Real>& source)
      : WorkingCopy(call, source.elements.device, source.rows) {
    MapOver<Traits>(Elements(), op::Copy{}, Out<double>(Elements()), Unpacked<Real>(source));
  }

  const Span<double>& Elements() const { return storage_.span; }
  auto View() const { return typename Traits::template SubMatrix<double>(Elements()); }

  // Both throw, and write nothing, if a Real cannot hold every element.
  template <class Real>
  void CopyTo(const Span<Real>& y) const {
    CheckResultFits<Traits, Real>(call_, Elements());
    MapOver<Traits>(y, op::Copy{}, Out<Real>(y), In<double>(Elements()));
  }
  template <class Real>
  void CopyTo(const PackedSpan<Real>& y) const {
    CheckResultFits<Traits, Real>(call_, Elements());
    packed::Pack<Traits>(call_, y, Elements(),
                         y.form == PackedForm::kSymmetric ? kTakeMean : kTakeLower);
  }

  /// A = L, where L * L' is the symmetric matrix that has A's lower triangle. False if there is
  /// none.
  bool TryCholesky() {
    if (Elements().Empty()) return true;
    View().SetZeroAboveDiag();
    if (!FitsIn<Traits, double>(Elements())) return false;
    if (!Run([&](auto backend) { return FactorCholesky(backend, Elements()); })) return false;
    View().SetZeroAboveDiag();
    return FitsIn<Traits, double>(Elements());
  }

  void Cholesky() {
    if (!TryCholesky()) {
      CUMATRIX_THROW << call_ << ": " << Layout(Elements())
                     << " is not positive definite, or holds NaN or infinity";
    }
  }

  /// The inverse of a lower triangular A.
  WorkingCopy TriangularInverse() const {
    CheckFinite<Traits>(call_, Elements());
    if (DiagonalProduct().sign == 0) ThrowSingular(call_, Elements());
    WorkingCopy inverse = Identity();
    if (Elements().Empty()) return inverse;
    Run([&](auto backend) { InvertLower(backend, Elements(), inverse.Elements()); });
    return inverse;
  }

  /// The inverse of A, or nothing if A is singular. Unless null, `determinant` receives that of A.
  std::optional<WorkingCopy> TryInverse(Determinant* determinant = nullptr) const {
    WorkingCopy inverse = Identity();
    const Determinant found = WorkingCopy(call_, Elements()).Eliminate(inverse.Elements());
    if (determinant != nullptr) *determinant = found;
    if (found.sign == 0) return std::nullopt;
    const op::DeterminantSensitivity reducer{
        {}, In<double>(Elements()), In<double>(inverse.Elements())};
    const double sensitivity = TotalOver<Traits>(Elements(), reducer, SingleCoordinates{});
    if (!DeterminantHasTrueDigit(sensitivity)) return std::nullopt;
    return inverse;
  }

  /// Kaldi's Invert, with the result in `y`: a Span or a PackedSpan.
  template <class Target, class Real>
  void Invert(const Target& y, Real* log_det, Real* det_sign, bool inverse_needed) {
    if (!inverse_needed) return Eliminate().Report(log_det, det_sign);
    Determinant determinant;
    const std::optional<WorkingCopy> inverse = TryInverse(&determinant);
    if (!inverse) ThrowSingular(call_, Elements());
    inverse->CopyTo(y);
    determinant.Report(log_det, det_sign);
  }

  /// The determinant of A, which is overwritten.
  Determinant Eliminate(const Span<double>& identity_to_invert = {}) {
    if (Elements().Empty()) return {};
    CheckFinite<Traits>(call_, Elements());
    const int sign =
        Run([&](auto backend) { return FactorLu(backend, Elements(), identity_to_invert); });
    return DiagonalProduct(sign);
  }

  Determinant DiagonalProduct(int sign = 1) const {
    std::vector<double> diagonal(Elements().rows);
    CopyBytes(AsColumn(HostSpan(diagonal.data(), Elements().rows)), DiagonalOf(Elements()));
    return Determinant::Of(sign, diagonal.data(), Elements().rows);
  }

 private:
  WorkingCopy(const char* call, const Device* device, int32 rows)
      : call_(call), storage_(call, device == nullptr ? CpuDevice() : *device, rows, rows) {}

  static int32 SideOf(const char* call, const Layout& square) {
    CheckSquare(call, square);
    return static_cast<int32>(square.rows);
  }

  WorkingCopy Identity() const {
    WorkingCopy identity(call_, Elements().device, Elements().rows);
    identity.View().SetUnit();
    return identity;
  }

  template <class Work>
  auto Run(const Work& work) const {
    return WithSolver<Traits>({Elements(), call_}, work);
  }

  const char* call_;
  Storage<double> storage_;
};

}  // namespace kaldi::internal::algebra
