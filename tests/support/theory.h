// Exact distributions in long double, by methods that the library does not use, and tests of fit.
#pragma once

#include <functional>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::test {

/// A binomial or a Poisson count.
class CountTheory {
 public:
  static CountTheory Binomial(double n, double p);
  static CountTheory Poisson(double mean);

  long double Mass(double k) const;
  /// The chance of k or less.
  long double Cdf(double k) const;

  long double mean, stddev;
  double first, last;  ///< Outside these, the masses sum to under 1e-25.

 private:
  /// The masses come from ratio(k) = Mass(k + 1) / Mass(k), or if there are too many, from
  /// Edgeworth's series, which is then right to about 1e-10.
  CountTheory(long double centre, long double variance, long double third_cumulant, double most,
              const std::function<long double(long double)>& ratio);

  long double skew_;
  std::vector<long double> masses_, sums_;
};

long double GammaCdf(long double shape, long double x);
long double BetaCdf(long double alpha, long double beta, long double x);
/// The chance that a standard normal is above x.
long double NormalTail(long double x);

/// Pearson's statistic as a standard normal, by Wilson and Hilferty's cube root. Neighbouring bins
/// are joined until each expects 20. It is infinite if a bin of no chance was hit.
double ChiSquareScore(const std::vector<double>& counts, const std::vector<double>& chances);

/// The same for values, in the bins between rising edges. An edge belongs to the bin below it.
double ChiSquareScore(const std::vector<double>& values, const std::vector<double>& edges,
                      const std::function<long double(double)>& cdf);

/// Up to `most` edges that split the likely counts evenly.
std::vector<double> EdgesOf(const CountTheory& theory, int most);

/// Five standard errors. The seeds are fixed, so no run is unlucky.
constexpr double kScoreLimit = 5;

}  // namespace kaldi::test
