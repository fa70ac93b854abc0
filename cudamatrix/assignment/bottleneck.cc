#include "cudamatrix/assignment/bottleneck.h"

#include <algorithm>
#include <numeric>

#include "base/interruption.h"
#include "cudamatrix/assignment/sparse-paths.h"

namespace kaldi {
namespace {

/// Such as "rows 1, 4 and 6". A long list is cut short.
std::string NamedIndexes(const std::string& noun, const std::vector<int32>& indexes, int32 first) {
  constexpr size_t kMostNamed = 10;
  std::string text = noun + (indexes.size() == 1 ? " " : "s ");
  for (size_t n = 0; n < indexes.size(); ++n) {
    if (n == kMostNamed) return text + " and " + std::to_string(indexes.size() - n) + " more";
    if (n > 0) text += n + 1 == indexes.size() ? " and " : ", ";
    text += std::to_string(indexes[n] + first);
  }
  return text;
}

}  // namespace

std::string Assignment::BottleneckText(int32 first) const {
  const bool are_rows = bottleneck_rows.size() > bottleneck_cols.size();
  const std::vector<int32>&crowd = are_rows ? bottleneck_rows : bottleneck_cols,
        &room = are_rows ? bottleneck_cols : bottleneck_rows;
  if (crowd.empty()) return "";
  const std::string named = NamedIndexes(are_rows ? "row" : "column", crowd, first),
                    other = are_rows ? "column" : "row";
  if (room.empty()) return named + " has no " + other + " that it may take";
  std::string text = named + " have only " + NamedIndexes(other, room, first) + " between them";
  if (crowd.size() < col_duals.size() || !are_rows) return text;
  int32 missing = 0;
  while (missing < std::ssize(room) && room[missing] == missing) ++missing;
  return text + ", since no row may take column " + std::to_string(missing + first);
}

bool internal::assign::FindBottleneck(const CostRows& costs, Assignment* answer) {
  PairLists lists(costs.cols);
  std::vector<int32> suspects;
  for (int32 row = 0; row < costs.rows; ++row) {
    ThrowIfInterrupted();
    const std::span<const Partner> partners = costs.read(row);
    if (std::ssize(partners) < costs.rows) {  // Any other row can always be matched.
      suspects.push_back(row);
      for (const Partner& partner : partners) lists.Add({0, partner.index});
    }
    lists.EndRow();
  }
  // Those with the least choice go first, which tends to give a small set.
  std::stable_sort(suspects.begin(), suspects.end(),
                   [&](int32 a, int32 b) { return lists[a].size() < lists[b].size(); });
  Pairing pairing(costs.rows, costs.cols);
  SparsePaths paths(lists, std::vector(costs.rows, kInfinity<double>), &pairing.rows,
                    &pairing.cols);
  for (const int32 root : suspects) {
    if (paths.Augment(root)) continue;
    std::vector<int32>&rows = answer->bottleneck_rows, &cols = answer->bottleneck_cols;
    cols = paths.Closed();
    rows = {root};
    for (const int32 col : cols) rows.push_back(pairing.cols.mates[col]);
    std::sort(rows.begin(), rows.end());
    std::sort(cols.begin(), cols.end());
    return true;
  }
  return false;
}

}  // namespace kaldi
