// What the readers of formats give, and how that becomes a matrix.
#pragma once

#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "matrix/host-values.h"
#include "util/stored-array.h"
#include "util/words.h"

namespace kaldi::internal {

struct RawArray {
  std::vector<int64> shape;
  std::variant<HostValues<float>, HostValues<double>> values;  ///< The last axis runs fastest.
  std::string element_type;
  std::vector<std::string> column_names = {}, row_names = {};
  bool is_all_of_file = true;
  std::vector<std::vector<std::string>> alphabets = {};
  bool is_fasta = false;
};

inline std::string ShapeText(const std::vector<int64>& shape) {
  std::string text;
  for (const int64 size : shape) text += (text.empty() ? "" : " x ") + std::to_string(size);
  return shape.empty() ? "scalar" : text;
}

/// The size of StoredArray's values. Throws if a matrix cannot have it.
inline Extent ExtentOf(const std::vector<int64>& shape) {
  constexpr int64 kMaxSide = std::numeric_limits<int32>::max();
  if (std::count(shape.begin(), shape.end(), 0) > 0) return {};
  Extent extent{1, 1};
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    int64& side = axis == 0 && shape.size() > 1 ? extent.rows : extent.cols;
    if (shape[axis] < 0 || shape[axis] > kMaxSide / side) {
      CUMATRIX_THROW << "an array of shape " << ShapeText(shape)
                     << " does not fit a matrix, which has at most 2^31 - 1 rows and columns";
    }
    side *= shape[axis];
  }
  return extent;
}

/// A sparse matrix's size is only a number in a header, so it may ask for no more memory than its
/// data backs.
inline void CheckCanExpand(int64 rows, int64 cols, int64 stored) {
  constexpr int64 kAlwaysAllowed = int64{1} << 22, kMostPerStored = int64{1} << 14;
  if (rows * cols <= std::max(kAlwaysAllowed, kMostPerStored * stored)) return;
  CUMATRIX_THROW << "a sparse " << rows << " x " << cols << " matrix with "
                 << Counted(stored, "value")
                 << " is too empty to be made dense: above 2^22 elements it must hold 1 in "
                 << kMostPerStored;
}

/// The same for one that stays sparse, whose rows and columns still take memory.
inline void CheckSidesAreBacked(int64 rows, int64 cols, int64 stored) {
  constexpr int64 kAlwaysAllowed = int64{1} << 22, kMostPerStored = 16;
  if (std::max(rows, cols) <= std::max(kAlwaysAllowed, kMostPerStored * stored)) return;
  CUMATRIX_THROW << "a sparse " << rows << " x " << cols << " matrix with "
                 << Counted(stored, "value") << " is too empty: a side above 2^22 may be at most "
                 << kMostPerStored << " times their number";
}

/// Throws unless the array is one row or one column, or is empty.
inline int64 LengthAsVector(const std::vector<int64>& shape) {
  if (std::count(shape.begin(), shape.end(), 0) > 0) return 0;
  int64 length = 1;
  for (const int64 size : shape) {
    if (size < 0 || (size > 1 && length > 1)) {
      CUMATRIX_THROW << "expected a vector, which is one row or one column, found "
                     << ShapeText(shape) << " values";
    }
    length *= size;
  }
  return length;
}

template <class Real>
std::vector<int64> ShapeOf(const Span<Real>& span) {
  return span.is_vector ? std::vector<int64>{span.cols} : std::vector<int64>{span.rows, span.cols};
}

template <class Real>
void SetValues(DenseValues<Real> read, StoredArray* array) {
  Matrix<Real>& matrix = array->values.emplace<Matrix<Real>>();
  if (read.cols > 0) Adopt(&read, &matrix);
}

}  // namespace kaldi::internal
