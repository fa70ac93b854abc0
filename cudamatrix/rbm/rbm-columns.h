#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// What a model knows of the columns of its data, beside their scaling.
struct RbmColumns {
  /// One for each column, or none.
  std::vector<std::string> names;
  /// The value of each column that never varied. Its Gaussian unit still has a variance of 1.
  std::map<int32, float> constants;

  /// If the data has a column for each categorical site: the number that stands for each of its
  /// states, in rising order. With none, the data has a column for each unit.
  std::vector<std::vector<float>> levels = {};
  /// If the states were text: their symbols. The levels then count from 0.
  std::vector<std::vector<std::string>> alphabets = {};
  bool is_alignment = false;  ///< Whether the rows were sequences in a FASTA file.

  bool IsEmpty() const { return names.empty() && constants.empty() && levels.empty(); }
  /// Throws unless it fits that many units, and their sites.
  void Check(int32 num_units, const std::vector<int32>& num_states = {}) const;

  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);
};

}  // namespace kaldi
