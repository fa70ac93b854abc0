// What the library knows of each distribution: its rules, and how it fills a matrix.
#pragma once

#include <array>
#include <span>
#include <tuple>
#include <vector>

#include "cudamatrix/distributions.h"
#include "kernels/random/rules.h"

namespace kaldi::internal {

/// A number for each parameter, rounded as its fill would round it.
using ParameterValues = std::array<double, kMostDistributionParameters>;

struct DistributionEntry {
  /// The parameters are in the order of the rules. The target may be on any device.
  template <class Real>
  using Fill = void (*)(CuRand<Real>& rand, CuSubMatrix<Real>* target,
                        const std::vector<RandParameter<Real>>& parameters);

  const char* name;
  std::vector<DistributionId> ids;  ///< Those that follow its rules.
  Distribution::Kind kind;
  std::vector<Rule> rules;
  std::vector<std::optional<double>> defaults;
  std::tuple<Fill<float>, Fill<double>> fill;  ///< Null for a distribution of distribution-list.h.
  Distribution::Range range = Distribution::kReals;
  // Only a distribution of distribution-list.h has these.
  const char* call = nullptr;
  const char* joint_rule = nullptr;
  bool (*follows_joint_rule)(const ParameterValues&) = nullptr;

  bool AllowsTogether(const ParameterValues& numbers) const {
    return joint_rule == nullptr || follows_joint_rule(numbers);
  }
  /// For numbers that it does not allow together.
  std::string ObjectionTo(const ParameterValues& numbers) const;
  size_t PlaceOfLowBound() const;
};

const std::vector<DistributionEntry>& DistributionTable();
/// An unknown name throws.
const DistributionEntry& EntryNamed(std::string_view name);
const DistributionEntry& EntryOf(DistributionId distribution);

/// The fill of a distribution of distribution-list.h.
template <class Real>
void FillElements(Generator& generator, DistributionId distribution, const Span<Real>& target,
                  std::span<const RandParameter<Real>> parameters);

/// The same values as it gives in double, for a distribution of whole numbers that has a RandStream
/// for each element. The parameters must be numbers.
void FillCounts(Generator& generator, DistributionId distribution, const Span<int64>& target,
                std::span<const RandParameter<double>> parameters);

/// From `low` to `high`, both included. The range wraps around, so it also serves unsigned bits.
void FillLongIntegers(Generator& generator, const Span<int64>& target, int64 low, int64 high);

/// Throws unless a Real can hold the number of each of these columns.
template <class Real>
void CheckCanNumber(int32 columns, const std::string& way_to_double) {
  if (columns > static_cast<double>(kLargestCount<Real>))
    CUMATRIX_THROW << "a float cannot number " << columns << " columns; use " << way_to_double;
}

}  // namespace kaldi::internal
