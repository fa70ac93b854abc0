// erf and erfc, built as the functions of base/portable-math.h are.
#pragma once

#include "kernels/functions/exponentials.h"

namespace kaldi::portable {

template <class Real>
CUMATRIX_HOST_DEVICE Real Erf(Real x) {
  constexpr Real kSaturated = kIsFloat<Real> ? 4 : 6;
  const Real size = std::abs(x) > kSaturated ? kSaturated : std::abs(x);
  Real gain, log_of_tail;  // erf(x) / x - 1 up to 1, and ln erfc(x) from there on.
  if constexpr (kIsFloat<Real>) {
    gain = Polynomial(x * x, 0.12837917F, -0.3761263F, 0.11283619F, -0.026855174F, 0.0051908446F,
                      -0.0008031836F, 7.9241305e-05F);
    log_of_tail = Polynomial(size - 1, -1.8496056F, -2.6389654F, -0.84313035F, -0.0414617F,
                             0.009833867F, -0.0017886866F, 0.00017664416F);
  } else {
    gain = Polynomial(x * x, 0.12837916709551256, -0.37612638903183476, 0.11283791670943444,
                      -0.026866170643060294, 0.005223977605988442, -0.000854832593136111,
                      0.00012055293796585162, -1.4924718559090479e-05, 1.644722607134494e-06,
                      -1.6207130234302426e-07, 1.3714795364643837e-08, -7.78696325746024e-10);
    log_of_tail = Polynomial(size - 1, -1.8496055099332485, -2.638967514234723, -0.8431072563622538,
                             -0.041561097965827624, 0.010033824544469702, -0.001977897194758091,
                             0.00023730005118938912, 2.634161025544324e-05, -2.7286913563752926e-05,
                             9.79412601424854e-06, -2.2567108201250337e-06, 2.976064777923045e-07,
                             7.712131264375312e-09, -1.3799983762947776e-08, 3.1925785618566937e-09,
                             -3.6193991219480315e-10, 1.7369284383394066e-11);
  }
  ReducedExponent<Real> e = ReduceExponent(log_of_tail);
  const Real far = Fma(Fma(e.slope, e.r, Real{1}), -PowerOfTwo<Real>(e.whole), Real{1});
  return size < 1 ? Fma(x, gain, x) : std::copysign(far, x);
}

/// e^(x^2) erfc(x), from 0 to where erfc vanishes. Times 1 + 2 x it is nearly constant, and smooth
/// in (x - k) / (x + k): Shepherd and Laframboise (1981).
template <class Real>
CUMATRIX_HOST_DEVICE Real ScaledErfc(Real size) {
  constexpr Real kCentre = kIsFloat<Real> ? 2 : 4;
  const Real t = (size - kCentre) / (size + kCentre);
  Real level;
  if constexpr (kIsFloat<Real>) {
    level = Polynomial(t, 1.2769784F, -0.0927639F, -0.16603085F, 0.16405338F, -0.054208804F,
                       -0.008047068F, 0.008647989F, 0.0012822979F, -0.0012605856F, -0.00037460148F,
                       2.400187e-05F);
  } else {
    level = Polynomial(t, 1.2329951186255526, -0.13962111684056286, 0.015379652102614716,
                       0.06809705425473256, -0.1010390660361357, 0.09373283499698191,
                       -0.06633036581504181, 0.03716751555913317, -0.016197734028232935,
                       0.0050319697886182764, -0.0007577735017772163, -0.00019925569719102113,
                       0.00015062275221082653, -2.4402487563878395e-05, -1.1225757401375284e-05,
                       5.716355783781059e-06, 3.0235418701099883e-07, -8.330734283935182e-07,
                       6.236184289205833e-08, 1.1377103391985602e-07, -7.97144779425006e-09,
                       -1.3164816284004481e-08, -1.6236499652377394e-09);
  }
  return level / Fma(size, Real{2}, Real{1});
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Erfc(Real x) {
  constexpr Real kVanished = InPrecision<Real>(10.1F, 27.3);
  const Real size = std::abs(x) > kVanished ? kVanished : std::abs(x);
  const Real tail = ExpOfWide(WideProduct(-size, size)) * ScaledErfc(size);
  return x == 0 ? 1 : (x < 0 ? 2 - tail : tail);
}

}  // namespace kaldi::portable
