#pragma once

#include <optional>
#include <string>

#include "util/array-files.h"
#include "util/plain-array-file.h"

namespace kaldi::internal {

/// A file of one row or one column, to be read a part at a time. It is held whole unless it is a
/// PlainArrayFile.
class VectorFile {
 public:
  VectorFile(const std::string& rxfilename, const ArrayReadOptions& options);

  int64 Length() const { return length_; }
  /// Whether a float might change a value.
  bool IsDouble() const { return plain_ ? plain_->IsDouble() : whole_.IsDouble(); }

  /// Puts the elements in the order of the other's, if both files name them.
  void FollowNamesOf(const VectorFile& other);

  /// Fills `part` with the elements from `first` on.
  template <class Real>
  void Read(int64 first, VectorBase<Real>* part);

 private:
  std::string name_;
  std::optional<PlainArrayFile> plain_;
  StoredArray whole_;
  int64 length_ = 0;
};

}  // namespace kaldi::internal
