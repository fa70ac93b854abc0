#pragma once

#include <fstream>
#include <optional>
#include <string>

#include "util/array-files.h"
#include "util/formats/elements.h"

namespace kaldi::internal {

/// A file of one row or one column, to be read a part at a time. Only those parts are read of a
/// plain file in NumPy's, IDX or Kaldi's dense binary format. Any other input is held whole.
class VectorFile {
 public:
  VectorFile(const std::string& rxfilename, const ArrayReadOptions& options);

  int64 Length() const { return length_; }
  /// Whether a float might change a value.
  bool IsDouble() const { return is_double_; }

  /// Puts the elements in the order of the other's, if both files name them.
  void FollowNamesOf(const VectorFile& other);

  /// Fills `part` with the elements from `first` on.
  template <class Real>
  void Read(int64 first, VectorBase<Real>* part);

 private:
  /// Leaves `type_` empty if the file cannot be read in parts.
  void OpenForParts(const std::string& path);

  std::string name_;
  int64 length_ = 0;
  bool is_double_ = false;
  StoredArray whole_;
  std::optional<ElementType> type_;
  std::ifstream file_;
  int64 start_ = 0;  ///< Of the values, in bytes.
};

}  // namespace kaldi::internal
