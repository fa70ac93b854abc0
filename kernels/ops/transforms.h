// The distributions whose inverse distribution function has a closed form, as functors for Draw. As
// in kernels/random/rejection.h, no product feeds a sum except through Fma.
#pragma once

#include "kernels/functions/exponentials.h"
#include "kernels/ops/draws.h"

namespace kaldi::internal::op {

/// loc + scale * Standard::Of(a NearerEndVariate)
template <class Real, class Standard>
struct DrawLocated {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[2] = {{"loc", Domain::kFinite}, {"scale", Domain::kNotNegative}};
  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real loc, Real scale) const {
    y = NanUnlessValid<DrawLocated>(portable::Fma(scale, Standard::Of(from_end), loc), loc, scale);
  }
};

struct StandardLaplace {
  template <class Real>
  CUMATRIX_HOST_DEVICE static Real Of(Real from_end) {
    return std::copysign(portable::LogOfPositive(2 * std::abs(from_end)), -from_end);
  }
};

struct StandardLogistic {
  template <class Real>
  CUMATRIX_HOST_DEVICE static Real Of(Real from_end) {
    const Real tail = std::abs(from_end), odds = tail * portable::ReciprocalOfModest(1 - tail);
    return std::copysign(portable::LogOfPositive(odds), -from_end);
  }
};

struct StandardGumbel {
  template <class Real>
  CUMATRIX_HOST_DEVICE static Real Of(Real from_end) {
    return -portable::LogOfPositive(ExponentialFromEnd(from_end));
  }
};

struct StandardCauchy {
  template <class Real>
  CUMATRIX_HOST_DEVICE static Real Of(Real from_end) {
    auto angle = portable::SinCosOfQuarterTurns(2 * std::abs(from_end));
    return std::copysign(angle.cosine * portable::ReciprocalOfModest(angle.sine), -from_end);
  }
};

template <class Real>
using DrawLaplace = DrawLocated<Real, StandardLaplace>;
template <class Real>
using DrawLogistic = DrawLocated<Real, StandardLogistic>;
template <class Real>
using DrawGumbel = DrawLocated<Real, StandardGumbel>;
template <class Real>
using DrawCauchy = DrawLocated<Real, StandardCauchy>;

template <class Real>
struct DrawWeibull {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[1] = {{"a", Domain::kNotNegative}};
  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real a) const {
    const Real root = portable::Exp(portable::LogOfPositive(ExponentialFromEnd(from_end)) / a);
    y = NanUnlessValid<DrawWeibull>(a == 0 ? 0 : root, a);
  }
};

/// The kind that starts at 0, which is also named after Lomax.
template <class Real>
struct DrawPareto {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[1] = {{"a", Domain::kPositive}};
  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real a) const {
    y = NanUnlessValid<DrawPareto>(portable::Expm1(ExponentialFromEnd(from_end) / a), a);
  }
};

template <class Real>
struct DrawPowerLaw {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[1] = {{"a", Domain::kPositive}};
  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real a) const {
    y = NanUnlessValid<DrawPowerLaw>(portable::Decay(ExponentialFromEnd(from_end) / a), a);
  }
};

template <class Real>
struct DrawRayleigh {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[1] = {{"scale", Domain::kNotNegative}};
  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real scale) const {
    const Real radius = portable::SqrtOfPositive(2 * ExponentialFromEnd(from_end));
    y = NanUnlessValid<DrawRayleigh>(scale * radius, scale);
  }
};

template <class Real>
struct DrawTriangular {
  using Variate = NearerEndVariate<Real>;
  static constexpr Rule kRules[3] = {
      {"left", Domain::kFinite}, {"mode", Domain::kFinite, true}, {"right", Domain::kFinite, true}};

  CUMATRIX_HOST_DEVICE void operator()(Real from_end, Real& y, Real left, Real mode,
                                       Real right) const {
    const Real width = HalfOfGap(left, right), rise = HalfOfGap(left, mode),
               fall = HalfOfGap(mode, right);
    const Real below = UniformFromEnd(from_end), above = UniformFromEnd(-from_end);
    const bool is_rising = below * fall < above * rise;
    const Real share = (is_rising ? rise : fall) / (width > 0 ? width : 1);
    const Real depth = std::sqrt((is_rising ? below : above) * share);
    const Real x = portable::Fma(depth * (is_rising ? 2 : -2), width, is_rising ? left : right);
    const Real not_above = x > right ? right : x;
    y = NanUnlessValid<DrawTriangular>(x < left ? left : not_above, left, mode, right);
  }

  /// The whole might overflow.
  CUMATRIX_HOST_DEVICE static Real HalfOfGap(Real from, Real to) {
    return portable::Fma(to, Real{0.5}, portable::Fma(from, Real{-0.5}, Real{0}));
  }
};

/// It works in double, since a float's logarithm would skip counts where p is small.
template <class Real>
struct DrawGeometric {
  using Variate = std::conditional_t<portable::kIsFloat<Real>, WordVariate, UniformVariate<double>>;
  static constexpr Rule kRules[1] = {{"p", Domain::kChanceAboveZero}};

  CUMATRIX_HOST_DEVICE void operator()(typename Variate::Value variate, Real& y, Real p) const {
    double uniform = variate;
    if constexpr (portable::kIsFloat<Real>) uniform = portable::Fma(uniform, 0x1p-32, 0x1p-33);
    const double failures = portable::LogOfPositive(uniform) / portable::Log1p(-double{p});
    y = NanUnlessValid<DrawGeometric>(static_cast<Real>(std::floor(failures) + 1), p);
  }
};

}  // namespace kaldi::internal::op
