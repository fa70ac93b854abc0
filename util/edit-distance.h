#pragma once

#include <algorithm>
#include <cassert>
#include <limits>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "base/kaldi-types.h"
#include "util/stl-utils.h"

namespace kaldi {

/// # Edit distances
///
/// These are in `util/edit-distance.h`. They take two vectors of any type that has `==`, and return
/// the fewest insertions, deletions and substitutions that turn the first into the second. They
/// break ties as Kaldi does, so scores and alignments are the same.

/// Also counts each kind of edit. In a tie, the last step is an insertion, or else a deletion.
template <class T>
int32 LevenshteinEditDistance(const std::vector<T>& reference, const std::vector<T>& hypothesis,
                              int32* insertions, int32* deletions, int32* substitutions) {
  struct Edits {
    int32 total, substitutions;
  };
  // row[r] turns the first r of the reference into as much of the hypothesis as has been seen.
  std::vector<Edits> row(reference.size() + 1);
  for (size_t r = 0; r < row.size(); ++r) row[r] = {static_cast<int32>(r), 0};
  for (const T& word : hypothesis) {
    Edits diagonal = row[0];
    ++row[0].total;
    for (size_t r = 1; r < row.size(); ++r) {
      const int32 differs = reference[r - 1] == word ? 0 : 1;
      const Edits paired{diagonal.total + differs, diagonal.substitutions + differs};
      Edits unpaired = row[r - 1].total < row[r].total ? row[r - 1] : row[r];
      ++unpaired.total;
      diagonal = std::exchange(row[r], paired.total < unpaired.total ? paired : unpaired);
    }
  }
  // Insertions outnumber deletions by the difference of the lengths.
  const Edits edits = row.back();
  const int32 growth = static_cast<int32>(hypothesis.size()) - static_cast<int32>(reference.size());
  *substitutions = edits.substitutions;
  *deletions = (edits.total - edits.substitutions - growth) / 2;
  *insertions = *deletions + growth;
  return edits.total;
}

/// Returns only the distance.
template <class T>
int32 LevenshteinEditDistance(const std::vector<T>& a, const std::vector<T>& b) {
  int32 insertions = 0, deletions = 0, substitutions = 0;
  return LevenshteinEditDistance(a, b, &insertions, &deletions, &substitutions);
}

/// Also pairs the elements of `a` and `b`, with `gap` opposite each that has no partner. Neither
/// vector may hold `gap`. In a tie, the last step pairs two elements, or else leaves one of `a`
/// unpaired.
template <class T>
int32 LevenshteinAlignment(const std::vector<T>& a, const std::vector<T>& b, const T& gap,
                           std::vector<std::pair<T, T>>* alignment) {
  if (std::count(a.begin(), a.end(), gap) + std::count(b.begin(), b.end(), gap) > 0) {
    CUMATRIX_THROW << "LevenshteinAlignment: a sequence holds the symbol that stands for a gap";
  }
  enum class Step : uint8 { kBoth, kOnlyA, kOnlyB };
  const size_t width = b.size() + 1;
  std::vector<Step> last_steps((a.size() + 1) * width, Step::kOnlyB);
  std::vector<int32> row(width);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    int32 diagonal = row[0]++;
    last_steps[i * width] = Step::kOnlyA;
    for (size_t j = 1; j < width; ++j) {
      const int32 both = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1), only_a = row[j] + 1;
      const int32 least = std::min({both, only_a, row[j - 1] + 1});
      if (least == only_a) last_steps[i * width + j] = Step::kOnlyA;
      if (least == both) last_steps[i * width + j] = Step::kBoth;
      diagonal = std::exchange(row[j], least);
    }
  }
  alignment->clear();
  for (size_t i = a.size(), j = b.size(); i + j > 0;) {
    const Step step = last_steps[i * width + j];
    alignment->emplace_back(step == Step::kOnlyB ? gap : a[--i],
                            step == Step::kOnlyA ? gap : b[--j]);
  }
  ReverseVector(alignment);
  return row.back();
}

}  // namespace kaldi
