// The hypergeometric sampler. It works in double whatever the fill's precision.
#pragma once

#include "kernels/random/counts.h"

namespace kaldi::internal {

/// The marked items among those that are taken from `total`. Neither are more than half of all.
struct MarkedCount {
  double marked, taken, total;

  CUMATRIX_HOST_DEVICE bool Walks() const { return marked * taken <= kLeastMeanOfHat * total; }
  CUMATRIX_HOST_DEVICE double Most() const { return marked < taken ? marked : taken; }

  /// In the manner of masses.h, for k from 0 to Most(). The count is a cell of a 2 x 2 table. With
  /// one more item in each cell, none is empty.
  CUMATRIX_HOST_DEVICE double SquaredMass(double k) const {
    using portable::Fma;
    const double all = total + 4, inverse = 1 / all;
    const double rows[2] = {marked + 2, (total - marked) + 2},
                 columns[2] = {taken + 2, (total - taken) + 2};
    const double product = rows[0] * columns[0];
    const double excess = (Fma(k + 1, all, -product) - Fma(rows[0], columns[0], -product)) / all;
    const double cells[4] = {k + 1, (marked - k) + 1, (taken - k) + 1,
                             (total - marked - taken) + (k + 1)};
    double surprise = AddStirlingError(0, 1, inverse), above = inverse, below = 1;
    CUMATRIX_UNROLL
    for (int i = 0; i < 4; ++i) {
      const double margin = i < 2 ? rows[i] : columns[i - 2];
      surprise += Deviance(cells[i], rows[i / 2] * columns[i % 2] * inverse,
                           i == 0 || i == 3 ? excess : -excess);
      const double inverse_of_both = 1 / (cells[i] * margin);
      surprise = AddStirlingError(surprise, 1, inverse_of_both * margin);
      surprise = AddStirlingError(surprise, -1, inverse_of_both * cells[i]);
      above *= cells[i] * (all - i) * (all - i);
      below *= margin * (margin - 1) * (margin - 1);
    }
    return kInverseOfTwoPi * (above / below) * portable::ExpUpToLimit(-2 * surprise);
  }

  /// From the mass of k to that of k + 1, which it takes from `rest`.
  CUMATRIX_HOST_DEVICE void Step(double k, double& mass, double& rest) const {
    const double ratio =
        (marked - k) * (taken - k) / ((k + 1) * ((total - marked - taken) + (k + 1)));
    rest = portable::Fma(-mass, ratio, rest);
    mass *= ratio;
  }
  /// It gives kMostSteps for the sliver of u that rounding can leave uncovered.
  CUMATRIX_HOST_DEVICE double WalkOn(double k, double mass, double rest) const {
    for (; rest > 0 && k < kMostSteps; k += 1) Step(k, mass, rest);
    return k;
  }
};

/// Stadlober, "The ratio of uniforms approach for generating discrete random variates" (1990).
/// Uniforms u and v propose the count at centre + width (v - 1/2) / u, which is kept if u^2 Peak()
/// is at most its mass. Peak() is a bound, where the paper takes the mass of the mode.
struct RatioHat {
  double whole, fraction;  ///< The centre, in two parts, as in CountHat.
  double variance;

  CUMATRIX_HOST_DEVICE explicit RatioHat(MarkedCount count) {
    using portable::Fma;
    const double total = count.total, product = count.marked * count.taken, mean = product / total;
    whole = std::floor(mean);
    fraction =
        (Fma(count.marked, count.taken, -product) - Fma(whole, total, -product)) / total + 0.5;
    variance = mean * (total - count.marked) * (total - count.taken) / (total * (total - 1));
  }

  CUMATRIX_HOST_DEVICE double Width() const {
    return portable::Fma(1.7155277699214135, std::sqrt(variance + 0.5), 0.8989161620588988);
  }
  CUMATRIX_HOST_DEVICE double SquaredPeak() const { return 1.03 * kInverseOfTwoPi / variance; }
  CUMATRIX_HOST_DEVICE double Propose(const uint32* words) const {
    const double u = UniformVariate<double>::Convert(words),
                 v = UniformVariate<double>::Convert(words + 2);
    return whole + std::floor(portable::Fma(Width(), (v - 0.5) / u, fraction));
  }
};

struct HypergeometricSampler {
  using Value = double;
  static constexpr Rule kRules[3] = {
      {"ngood", Domain::kCount}, {"nbad", Domain::kCount}, {"nsample", Domain::kCount}};
  static constexpr const char* kJointRule = "ngood + nbad must be from nsample to 9e15";
  static constexpr int kWords = 4;
  double ngood, nbad, nsample;

  CUMATRIX_HOST_DEVICE bool FollowsJointRule() const {
    return (nsample <= ngood + nbad) & (ngood + nbad <= 9e15);
  }

  /// It marks the rarer kind, and takes the sample or the rest, whichever is smaller.
  CUMATRIX_HOST_DEVICE MarkedCount Count() const {
    const double total = ngood + nbad, rest = total - nsample;
    return {ngood < nbad ? ngood : nbad, nsample < rest ? nsample : rest, total};
  }
  CUMATRIX_HOST_DEVICE double Result(double k) const {
    const MarkedCount count = Count();
    const double in_sample = count.taken == nsample ? k : count.marked - k;
    return ngood < nbad ? in_sample : nsample - in_sample;
  }

  /// The squared mass where the walk starts or the hat proposes, or 0 if that is out of range.
  CUMATRIX_HOST_DEVICE double Begin(const uint32* words) const {
    MarkedCount count = Count();
    const double proposed = RatioHat(count).Propose(words), k = count.Walks() ? 0 : proposed;
    const double not_below = k > 0 ? k : 0,
                 nearest = not_below < count.Most() ? not_below : count.Most();
    const double squared_mass = count.SquaredMass(nearest);
    return nearest == k ? squared_mass : 0;
  }
  CUMATRIX_HOST_DEVICE Trial<double> FinishWalk(double k) const {
    return {Result(k), static_cast<bool>((k < kMostSteps) & (k <= Count().Most()))};
  }
  CUMATRIX_HOST_DEVICE Trial<double> FinishHat(double squared_mass, const uint32* words) const {
    const double u = UniformVariate<double>::Convert(words), u2 = u * u;
    RatioHat hat(Count());
    return {Result(hat.Propose(words)), u2 * u2 * hat.SquaredPeak() <= squared_mass};
  }
  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    const double squared_mass = Begin(words);
    if (!Count().Walks()) return FinishHat(squared_mass, words);
    const double mass = std::sqrt(squared_mass);
    return FinishWalk(Count().WalkOn(0, mass, UniformVariate<double>::Convert(words) - mass));
  }
  CUMATRIX_HOST_DEVICE double Fallback() const {
    return Result(Count().Walks() ? 0 : RatioHat(Count()).whole);
  }
};

}  // namespace kaldi::internal
