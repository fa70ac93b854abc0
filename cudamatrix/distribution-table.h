// What the library knows of each distribution: its rules, and how it fills a matrix.
#pragma once

#include <tuple>
#include <vector>

#include "cudamatrix/distributions.h"
#include "kernels/random/rules.h"

namespace kaldi::internal {

struct DistributionEntry {
  /// The parameters are in the order of the rules. The target may be on any device.
  template <class Real>
  using Fill = void (*)(CuRand<Real>& rand, CuSubMatrix<Real>* target,
                        const std::vector<RandParameter<Real>>& parameters);

  const char* name;
  Distribution::Kind kind;
  std::vector<Rule> rules;
  std::vector<std::optional<double>> defaults;
  std::tuple<Fill<float>, Fill<double>> fill;
  Distribution::Range range = Distribution::kReals;
};

const std::vector<DistributionEntry>& DistributionTable();
/// An unknown name throws.
const DistributionEntry& EntryNamed(std::string_view name);

/// Throws unless a Real can hold the number of each of these columns.
template <class Real>
void CheckCanNumber(int32 columns, const std::string& way_to_double) {
  if (columns > static_cast<double>(kLargestCount<Real>))
    CUMATRIX_THROW << "a float cannot number " << columns << " columns; use " << way_to_double;
}

}  // namespace kaldi::internal
