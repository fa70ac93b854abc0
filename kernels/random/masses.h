// Binomial and Poisson probabilities, in forms that lose no digits at a mean of 2^53. They follow
// Loader, "Fast and accurate computation of binomial probabilities" (2000).
#pragma once

#include "base/portable-math.h"

namespace kaldi::internal {

constexpr double kInverseOfTwoPi = 0.15915494309189535;

/// ln(1 - p), as -2 atanh(p / (2 - p)), for p from 0 to 1/2.
CUMATRIX_HOST_DEVICE double LogOfOneMinus(double p) {
  const double z = p / (p - 2);
  return z * portable::Polynomial(z * z, 2.0, 0.6666666666666697, 0.39999999999560126,
                                  0.2857142867666099, 0.22222212557929713, 0.18182261108419745,
                                  0.15373274876358003, 0.135023424717571, 0.10322669270499082,
                                  0.1687070066109721);
}

/// x ln(x / mean) - excess. The caller knows excess = x - mean better than a subtraction would.
CUMATRIX_HOST_DEVICE double Deviance(double x, double mean, double excess) {
  using portable::BitCast, portable::Fma;
  // Doubled or halved enough times, the mean is within a factor of 1.5 of x.
  constexpr uint64 kHalfOctave = uint64{1} << 51, kBias = portable::kBitsOfOne<double>;
  const uint64 biased = (BitCast<uint64>(x) - BitCast<uint64>(mean) + kHalfOctave + kBias) >> 52;
  const double octaves = BitCast<double>(biased | BitCast<uint64>(0x1p52)) - (0x1p52 + 1023);
  const auto near = BitCast<double>(BitCast<uint64>(mean) + (biased << 52) - kBias);
  const double gap = octaves == 0 ? excess : x - near;
  // ln(x / near) = 2 z + z^3 series, and 2 x z = gap + gap z.
  const double z = gap / Fma(2.0, x, -gap), z2 = z * z;
  const double series = portable::Polynomial(
      z2, 0.6666666666666695, 0.39999999999314984, 0.28571428842882585, 0.2222218195907249,
      0.18184653881551602, 0.1528264135965732, 0.15128105194085276);
  return Fma(x, Fma(octaves, portable::kLn2High<double>, z * z2 * series),
             Fma(gap, z, gap - excess));
}

/// Adds weight * (ln x! - Stirling's formula) to `sum`, from 1 / x. It fits whole x only.
CUMATRIX_HOST_DEVICE double AddStirlingError(double sum, double weight, double inverse) {
  const double series = portable::Polynomial(
      inverse * inverse, 0.08333333333333075, -0.002777777773819466, 0.0007936497436584699,
      -0.0005951297421909812, 0.0008362816717797306, -0.0017679785036542788, 0.004055497455685151,
      -0.006302515721118885, 0.003486106331656772);
  return portable::Fma(weight * inverse, series, sum);
}

/// The square of the chance of k in n, for p <= 1/2 and n p >= 1. The square needs no root.
CUMATRIX_HOST_DEVICE double SquaredBinomialMass(double n, double p, double k) {
  using portable::Fma;
  // With one more success and one more failure, k = 0 and k = n are not special.
  const double successes = k + 1, failures = (n - k) + 1, trials = n + 2, q = 1 - p;
  const double excess = Fma(-n, p, k) + Fma(-2.0, p, 1.0);
  double surprise =
      Deviance(successes, trials * p, excess) + Deviance(failures, trials * q, -excess);
  const double both = successes * failures, spread = (n + 1) * p * q, spread2 = spread * spread;
  const double inverse_of_all = 1 / (both * trials * spread2), inverse = inverse_of_all * spread2;
  surprise = AddStirlingError(surprise, 1, inverse * trials * failures);
  surprise = AddStirlingError(surprise, 1, inverse * trials * successes);
  surprise = AddStirlingError(surprise, -1, inverse * both);
  return kInverseOfTwoPi * both * both * inverse_of_all * portable::ExpUpToLimit(-2 * surprise);
}

/// Likewise, for mean >= 1.
CUMATRIX_HOST_DEVICE double SquaredPoissonMass(double mean, double k) {
  const double x = k + 1, mean2 = mean * mean, inverse_of_all = 1 / (x * mean2);
  const double surprise = AddStirlingError(Deviance(x, mean, x - mean), 1, inverse_of_all * mean2);
  return kInverseOfTwoPi * x * x * inverse_of_all * portable::ExpUpToLimit(-2 * surprise);
}

}  // namespace kaldi::internal
