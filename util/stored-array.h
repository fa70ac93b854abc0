#pragma once

#include <string>
#include <variant>
#include <vector>

#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// # An array that was read

/// The formats of array files.
enum class FileFormat { kKaldi, kNpy, kCsv, kTsv, kIdx, kMatrixMarket, kFasta };

/// An array with any number of axes, as a file held it.
struct StoredArray {
  /// The elements, in the precision that they had. With two or more axes there is a row for each
  /// index of the first, and otherwise one row. With no elements it is 0 x 0.
  std::variant<Matrix<float>, Matrix<double>> values;
  std::vector<int64> shape;  ///< The length of each axis.
  bool is_vector = false;    ///< Whether Kaldi's format and CSV treat it as a vector.

  /// The format that it was read from.
  FileFormat format = FileFormat::kKaldi;
  std::string element_type;  ///< Such as "uint8", "float32", "compressed" or "text".
  /// The names in a CSV file's header and index, if it has them. A vector has only the former.
  std::vector<std::string> column_names = {}, row_names = {};
  /// False if the file has more, such as a header or other columns, that writing this array back
  /// would lose.
  bool is_all_of_file = true;
  /// Whether it was a list of integers, such as one of Kaldi's alignments, in binary or text.
  bool is_integer_list = false;
  /// For [categorical data](docs/csv.md), the sorted symbols of each column. A value is then the
  /// index of its symbol there. Otherwise this is empty.
  std::vector<std::vector<std::string>> alphabets = {};

  /// Whether `values` holds doubles.
  bool IsDouble() const { return values.index() == 1; }
  /// The shape of `values`.
  int32 NumRows() const {
    return IsDouble() ? std::get<1>(values).NumRows() : std::get<0>(values).NumRows();
  }
  int32 NumCols() const {
    return IsDouble() ? std::get<1>(values).NumCols() : std::get<0>(values).NumCols();
  }

  /// The values as a `Matrix<Real>`. They are converted if they have the other precision, which
  /// throws if one is too large for it.
  template <class Real>
  Matrix<Real>& As();

  /// The shape as text, such as "3 x 4".
  std::string ShapeText() const;
};

}  // namespace kaldi
