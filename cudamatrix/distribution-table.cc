#include "cudamatrix/distribution-table.h"

#include <algorithm>

#include "base/number-text.h"
#include "cudamatrix/distribution-entries.h"
#include "matrix/random/rule-checks.h"

namespace kaldi::internal {

std::string DistributionEntry::ObjectionTo(const ParameterValues& numbers) const {
  std::string text = joint_rule;
  for (size_t i = 0; i < rules.size(); ++i) {
    text += i == 0 ? ", but " : (i + 1 < rules.size() ? ", " : " and ");
    text += rules[i].name + (" is " + ParameterText(numbers[i]));
  }
  return text;
}

size_t DistributionEntry::PlaceOfLowBound() const {
  size_t place = range >= Distribution::kInsideBounds ? rules.size() - 2 : 0;
  while (place > 0 && rules[place].is_at_least_previous) --place;
  return place;
}

const std::vector<DistributionEntry>& DistributionTable() {
  static const std::vector<DistributionEntry> table = [] {
    std::vector<DistributionEntry> all = EntriesForElements();
    std::ranges::move(EntriesForRows(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const DistributionEntry& EntryOf(DistributionId distribution) {
  static const auto entries = [] {
    std::array<const DistributionEntry*,
               static_cast<size_t>(DistributionId::kMultivariateNormal) + 1>
        all{};
    for (const DistributionEntry& entry : DistributionTable()) {
      for (const DistributionId one : entry.ids) all.at(static_cast<size_t>(one)) = &entry;
    }
    return all;
  }();
  return *entries[static_cast<size_t>(distribution)];
}

const DistributionEntry& EntryNamed(std::string_view name) {
  for (const DistributionEntry& entry : DistributionTable()) {
    if (entry.name == name) return entry;
  }
  std::string known;
  for (const DistributionEntry& entry : DistributionTable())
    known += (known.empty() ? "" : ", ") + std::string(entry.name);
  CUMATRIX_THROW << "the distribution must be one of " << known << ", not " << Quoted(name);
}

}  // namespace kaldi::internal
