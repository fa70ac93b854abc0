#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// What a model knows of the columns of its data, beside their scaling.
struct RbmColumns {
  /// One for each visible unit, or none.
  std::vector<std::string> names;
  /// The value of each column that never varied. Its Gaussian unit still has a variance of 1.
  std::map<int32, float> constants;

  bool IsEmpty() const { return names.empty() && constants.empty(); }
  /// Throws unless it fits that many columns.
  void Check(int32 width) const;

  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);
};

}  // namespace kaldi
