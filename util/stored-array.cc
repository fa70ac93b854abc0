#include "util/stored-array.h"

#include "util/formats/raw-array.h"

namespace kaldi {

template <class Real>
Matrix<Real>& StoredArray::As() {
  if (const auto* other = std::get_if<Matrix<typename OtherReal<Real>::Real>>(&values)) {
    Matrix<Real> converted(other->NumRows(), other->NumCols(), kUndefined);
    for (int32 row = 0; row < other->NumRows(); ++row) {
      const auto* from = other->RowData(row);
      Real* to = converted.RowData(row);
      for (int64 col = 0, cols = other->NumCols(); col < cols; ++col) {
        to[col] = internal::CheckedCast<Real>(from[col], row * cols + col);
      }
    }
    values = std::move(converted);
  }
  return std::get<Matrix<Real>>(values);
}

template Matrix<float>& StoredArray::As();
template Matrix<double>& StoredArray::As();

std::string StoredArray::ShapeText() const { return internal::ShapeText(shape); }

}  // namespace kaldi
