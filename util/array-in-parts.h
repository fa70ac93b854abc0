#pragma once

#include <optional>
#include <string>

#include "util/array-files.h"
#include "util/plain-array-file.h"

namespace kaldi::internal {

/// An array to be read a part at a time. It is held whole unless it is a PlainArrayFile.
class ArrayInParts {
 public:
  ArrayInParts(const std::string& rxfilename, const ArrayReadOptions& options);

  const std::string& Name() const { return name_; }
  const std::vector<int64>& Shape() const { return plain_ ? plain_->Shape() : whole_.shape; }
  /// Throws unless it is one row or one column.
  int64 Length() const;
  /// Whether a float might change a value.
  bool IsDouble() const { return plain_ ? plain_->IsDouble() : whole_.IsDouble(); }

  /// Puts a vector's elements in the order of the other's, if both files name them.
  void FollowNamesOf(const ArrayInParts& other);

  /// Fills `part` with the elements from `first` on, counted with the last axis fastest.
  template <class Real>
  void Read(int64 first, VectorBase<Real>* part);
  /// Frees the values, of which no more can then be read.
  void Close() {
    plain_.reset();
    whole_ = {};
  }

 private:
  std::string name_;
  std::optional<PlainArrayFile> plain_;
  StoredArray whole_;
};

}  // namespace kaldi::internal
