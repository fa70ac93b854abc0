#pragma once

#include <fstream>
#include <optional>
#include <string>

#include "matrix/formats/element-type.h"
#include "matrix/kaldi-vector.h"

namespace kaldi::internal {

/// A file in NumPy's, IDX or Kaldi's dense binary format, of which any part can be read alone.
class PlainArrayFile {
 public:
  /// Nothing for any other input, which must be read whole.
  static std::optional<PlainArrayFile> Open(const std::string& rxfilename);

  const std::vector<int64>& Shape() const { return header_.shape; }
  int64 NumElements() const { return num_elements_; }
  /// Whether a float might change a value.
  bool IsDouble() const { return !header_.type.FitsFloat(); }

  /// Fills `part` with the elements from `first` on, counted with the last axis fastest.
  template <class Real>
  void Read(int64 first, VectorBase<Real>* part);

 private:
  PlainArrayFile() = default;

  /// Whether it is such a file.
  bool ReadHeader();

  std::string name_;
  std::ifstream file_;
  ArrayHeader header_{};
  int64 num_elements_ = 1;
  int64 start_ = 0;  ///< Of the values, in bytes.
};

}  // namespace kaldi::internal
