// Definitions for dense-members.h, compiled for the host and for the Cu classes.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "kernels/ops/terms.h"
#include "matrix/checks.h"
#include "matrix/dense-io.h"
#include "matrix/dense-members.h"
#include "matrix/dense/copies-inl.h"
#include "matrix/host-math.h"
#include "matrix/random/fills.h"
#include "matrix/run.h"

namespace kaldi::internal {

/// y = functor(x), where x has the shape of y and may be y itself.
template <class Traits, class Real, class Functor, class... Sources>
void MapFrom(const char* call, const Span<Real>& y, Functor functor, const Sources&... x) {
  (CheckElementwise(call, y, SpanOf(x)), ...);
  MapOver<Traits>({y, call}, functor, Out<Real>(y), In<Real>(SpanOf(x))...);
}

/// functor(y, x), which also reads y.
template <class Traits, class Real, class Functor, class Other>
void UpdateFrom(const char* call, const Span<Real>& y, Functor functor, const Span<Other>& x) {
  CheckElementwise(call, y, x);
  MapOver<Traits>({y, call}, functor, InOut<Real>(y), In<Other>(x));
}

inline void CheckNormPower(const char* call, double p) {
  if (!(p >= 0)) CUMATRIX_THROW << call << ": the power must not be negative or NaN, but is " << p;
}

/// The p-norm of op::Gap of the operands.
template <class Traits, class... Operands>
double NormOfGaps(const Job& job, double p, Operands... operands) {
  return op::Pnorm(p, [&](auto reducer) { return TotalOver<Traits>(job, reducer, operands...); });
}

/// The sum of exp(x - max).
template <class Traits, class Real>
double SumOfExpsBelow(Real max, const Span<Real>& x, NotDeduced<Real> prune) {
  const op::PrunedExp<Real> term{max, prune > 0 ? max - prune : op::kLowest<Real>};
  return TotalOver<Traits>({x, "LogSumExp"}, op::SumOf<op::PrunedExp<Real>>{{}, term}, In<Real>(x));
}

/// Which of two zeros is picked depends on the order, so a repeatable call gives the positive one.
template <class Real>
Real EitherZero(Real picked) {
  return picked == 0 && CuRepeatable::IsOn() ? 0 : picked;
}

/// The maximum, and that sum.
template <class Traits, class Real>
std::pair<Real, double> ExpTotal(const Span<Real>& x, NotDeduced<Real> prune) {
  const Real max = TotalOver<Traits>({x, "LogSumExp"}, op::Max<Real>{}, In<Real>(x));
  return {max, SumOfExpsBelow<Traits>(max, x, prune)};
}

/// A GPU has time for the exponentials while it looks for the maximum, and they often settle it.
template <class Traits, class Real>
double LogSumExpOnGpu(const Span<Real>& x) {
  const auto [sum, max] =
      TotalOver<Traits>({x, "LogSumExp"}, op::MaxAndSumOfExps<Real>{}, In<Real>(x));
  const bool is_in_range = sum > 0x1p60 * portable::kSmallestNormal<Real> && std::isfinite(sum);
  // Where one term is most of the sum, only a shift keeps the digits of the rest.
  if (is_in_range && std::log(sum) > max + 1) return std::log(sum);
  return max + std::log(SumOfExpsBelow<Traits>(max, x, -1));
}

// The members that take a few nanoseconds on a short vector are flattened: in so large a file the
// compiler would stop inlining.
template <class Traits, class Real, class Self>
[[gnu::flatten]] void DenseMembers<Traits, Real, Self>::Set(Real value) {
  MapOver<Traits>(span_, op::Set<Real>{value}, Out<Real>(span_));
}

template <class Traits, class Real, class Self>
[[gnu::flatten]] void DenseMembers<Traits, Real, Self>::Add(Real value) {
  MapOver<Traits>(span_, op::Add<Real>{value}, InOut<Real>(span_));
}

template <class Traits, class Real, class Self>
[[gnu::flatten]] void DenseMembers<Traits, Real, Self>::Scale(Real alpha) {
  MapOver<Traits>(span_, op::Scale<Real>{alpha}, InOut<Real>(span_));
}

template <class Traits, class Real, class Self>
template <class Other>
[[gnu::flatten]] void DenseMembers<Traits, Real, Self>::Multiply(const Span<Other>& x) {
  UpdateFrom<Traits>("MulElements", span_, op::Multiply<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Divide(const EitherSpan& x) {
  std::visit(
      [&](const auto& span) { UpdateFrom<Traits>("DivElements", span_, op::Divide<Real>{}, span); },
      x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::InvertElements() {
  MapOver<Traits>(span_, op::Invert<Real>{}, InOut<Real>(span_));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::ReplaceValue(Real from, Real to) {
  MapOver<Traits>(span_, op::Replace<Real>{from, to}, InOut<Real>(span_));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Max(const Self& x) {
  UpdateFrom<Traits>("Max", span_, op::AtLeast<Real>{}, SpanOf(x));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Min(const Self& x) {
  UpdateFrom<Traits>("Min", span_, op::AtMost<Real>{}, SpanOf(x));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Floor(const Self& x, Real floor) {
  MapFrom<Traits>("Floor", span_, op::Clamp<Real>{floor, INFINITY}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Ceiling(const Self& x, Real ceiling) {
  MapFrom<Traits>("Ceiling", span_, op::Clamp<Real>{-INFINITY, ceiling}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Heaviside(const Self& x) {
  MapFrom<Traits>("Heaviside", span_, op::Heaviside<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Exp(const Self& x) {
  MapFrom<Traits>("Exp", span_, op::ExpLimited<Real>{{-INFINITY, INFINITY}}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::ExpLimited(const Self& x, Real lower_limit,
                                                  Real upper_limit) {
  if (!(lower_limit <= upper_limit))
    CUMATRIX_THROW << "ExpLimited: the limits " << lower_limit << " and " << upper_limit
                   << " are not in order";
  MapFrom<Traits>("ExpLimited", span_, op::ExpLimited<Real>{{lower_limit, upper_limit}}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::ExpSpecial(const Self& x) {
  MapFrom<Traits>("ExpSpecial", span_, op::ExpSpecial<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Log(const Self& x) {
  MapFrom<Traits>("Log", span_, op::Log<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Pow(const Self& x, Real power) {
  op::WithFastestPower(power, [&]<class Raise>(Raise raise) {
    MapFrom<Traits>("Pow", span_, op::Pow<Real, Raise>{raise}, x);
  });
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::PowAbs(const Self& x, Real power, bool include_sign) {
  op::WithFastestPower(power, [&]<class Raise>(Raise raise) {
    MapFrom<Traits>("PowAbs", span_, op::PowAbs<Real, Raise>{raise, power < 0, include_sign}, x);
  });
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Sigmoid(const Self& x) {
  MapFrom<Traits>("Sigmoid", span_, op::Sigmoid<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Tanh(const Self& x) {
  MapFrom<Traits>("Tanh", span_, op::Tanh<Real>{}, x);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::SoftHinge(const Self& x) {
  MapFrom<Traits>("SoftHinge", span_, op::SoftHinge<Real>{}, x);
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::ApplySoftMax() {
  const auto [max, sum] = ExpTotal<Traits>(span_, -1);
  MapOver<Traits>(span_, op::ScaledExpBelow<Real>{max, static_cast<Real>(1 / sum)},
                  InOut<Real>(span_));
  return static_cast<Real>(max + host::Log(sum));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::SetRandUniform() {
  FillUniform<Traits>(Generator::OfThisThread(), span_);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::SetRandn() {
  FillNormal<Traits>(Generator::OfThisThread(), span_);
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::BinarizeProbs(const Self& p) {
  FillBernoulli<Traits>(Generator::OfThisThread(), span_, SpanOf(p));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::BinarizeProbs() {
  FillBernoulli<Traits>(Generator::OfThisThread(), span_, span_);
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::Sum() const {
  return static_cast<Real>(TotalOver<Traits>(span_, op::Sum{}, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::Max() const {
  return EitherZero(TotalOver<Traits>(span_, op::Max<Real>{}, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::Min() const {
  return EitherZero(TotalOver<Traits>(span_, op::Min<Real>{}, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::LargestAbsElem() const {
  return static_cast<Real>(NormOfGaps<Traits>(span_, INFINITY, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::FrobeniusNorm() const {
  return static_cast<Real>(NormOfGaps<Traits>(span_, 2, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
Real DenseMembers<Traits, Real, Self>::LogSumExp(Real prune) const {
  if (internal::IsOnGpu(span_.device) && !(prune > 0) && !CuRepeatable::IsOn())
    return static_cast<Real>(LogSumExpOnGpu<Traits>(span_));
  const auto [max, sum] = ExpTotal<Traits>(span_, prune);
  return static_cast<Real>(max + host::Log(sum));
}

template <class Traits, class Real, class Self>
bool DenseMembers<Traits, Real, Self>::Equal(const Self& x) const {
  return ApproxEqual(x, 0);
}

template <class Traits, class Real, class Self>
bool DenseMembers<Traits, Real, Self>::ApproxEqual(const Self& x, double tolerance) const {
  CheckSameShape("ApproxEqual", span_, SpanOf(x));
  CheckSameDevice("ApproxEqual", span_, SpanOf(x));
  const double gap = NormOfGaps<Traits>(span_, 2, In<Real>(span_), In<Real>(SpanOf(x)));
  return gap == 0 ||
         (std::isfinite(gap) && gap <= tolerance * NormOfGaps<Traits>(span_, 2, In<Real>(span_)));
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Read(std::istream& is, bool binary, bool add) {
  DenseValues<Real> values = ReadDense<Real>(is, binary, span_.is_vector);
  const Span<Real> read = values.View(span_.is_vector);
  CheckSameShape("Read", span_, read);
  if (!add) return CopyElements<Traits>("Read", span_, read, kNoTrans);
  ForEachStagedBlock("Read", span_, read, kNoTrans, [](const Span<Real>& y, const Span<Real>& x) {
    MapOver<Traits>({y, "Read"}, op::AddScaled<Real>{1}, Blended<Real>(y, 1), In<Real>(x));
  });
}

template <class Traits, class Real, class Self>
void DenseMembers<Traits, Real, Self>::Write(std::ostream& os, bool binary) const {
  WriteDense(os, binary, span_);
}

}  // namespace kaldi::internal
