#pragma once

#include <string>
#include <variant>
#include <vector>

#include "matrix/kaldi-matrix.h"

namespace kaldi {

enum class FileFormat { kKaldi, kNpy, kCsv, kTsv, kIdx, kMatrixMarket, kFasta };

/// An array of any rank, as a file had it.
struct StoredArray {
  /// With two or more axes, a row for each index of the first. Otherwise one row. With no elements,
  /// 0 x 0.
  std::variant<Matrix<float>, Matrix<double>> values;
  std::vector<int64> shape;
  bool is_vector = false;  ///< Whether Kaldi's format and CSV take it as a vector, not as a matrix.

  // What it was read from.
  FileFormat format = FileFormat::kKaldi;
  std::string element_type;  ///< Such as "uint8", "float32", "compressed" or "text".
  /// From a CSV file's header and from its index, if it has them. A vector has only the first.
  std::vector<std::string> column_names = {}, row_names = {};
  /// False if its file has more, such as a header or other columns, that writing it would lose.
  bool is_all_of_file = true;
  bool is_integer_list = false;  ///< Such as one of Kaldi's alignments, in binary or text.
  /// One for each column, or none. With them, a value is the index of its symbol in its column's
  /// alphabet, which is sorted.
  std::vector<std::vector<std::string>> alphabets = {};

  bool IsDouble() const { return values.index() == 1; }
  int32 NumRows() const {
    return IsDouble() ? std::get<1>(values).NumRows() : std::get<0>(values).NumRows();
  }
  int32 NumCols() const {
    return IsDouble() ? std::get<1>(values).NumCols() : std::get<0>(values).NumCols();
  }

  /// Converts the values if they are not yet of this type. Throws if one is too large for it.
  template <class Real>
  Matrix<Real>& As();

  /// Such as "3 x 4".
  std::string ShapeText() const;
};

}  // namespace kaldi
