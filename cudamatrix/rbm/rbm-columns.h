#pragma once

#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// What a model records about the columns of its data, besides their scaling.
struct RbmColumns {
  /// A name for each column, or none.
  std::vector<std::string> names;
  /// The value of each column that never varied, which UnitsToData restores. Its Gaussian unit
  /// still has a variance of 1.
  std::map<int32, float> constants;

  /// If the data has a column for each categorical site, these are the numbers that stand for each
  /// site's states, in ascending order. If this is empty, the data has a column for each unit.
  std::vector<std::vector<float>> levels = {};
  /// If the states were text, these are their symbols. The levels then count from 0.
  std::vector<std::vector<std::string>> alphabets = {};
  bool is_alignment = false;  ///< Whether the rows were sequences in a FASTA file.

  /// Whether it records nothing.
  bool IsEmpty() const { return names.empty() && constants.empty() && levels.empty(); }
  /// Throws unless it fits a layer with that many units, and with those sites.
  void Check(int32 num_units, const std::vector<int32>& num_states = {}) const;

  /// Writes or reads the `<Columns>` block of a model's file.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);
};

}  // namespace kaldi
