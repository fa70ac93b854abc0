// Matching the columns and rows of arrays by the names that their files gave them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/stored-array.h"

namespace kaldi::internal {

using Names = std::vector<std::string>;

/// What it means if two arrays have no name in common.
enum class OtherNames {
  kAreAnError,  ///< They should hold the same quantities, as the terms of a sum do.
  kGoByPlace    ///< They hold different ones, such as counts and probabilities.
};

/// `array` with its columns in the order of `columns` and its rows in that of `rows`, or nothing if
/// it has that order already. An axis goes by place if either side has no names, or only one. It
/// throws if the names neither match nor, where that is allowed, are all different.
std::optional<StoredArray> Reordered(const StoredArray& array, const Names& columns,
                                     const Names& rows, OtherNames others);

/// The same in place. `columns` and `rows` take the array's names if they are still empty, so that
/// every later array follows the first that had any. With null `rows`, those go by place.
void FollowNames(StoredArray* array, Names* columns, Names* rows, OtherNames others);

}  // namespace kaldi::internal
