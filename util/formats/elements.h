// The elements of NumPy and IDX files, in the precision that a reader asks for.
#pragma once

#include <iosfwd>

#include "matrix/formats/element-type.h"
#include "util/array-options.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// An array whose values are read(Real{}, their count), for the Real that suits the type.
template <class Read>
RawArray ReadInPrecision(const ElementType& type, const std::vector<int64>& shape,
                         Precision precision, const Read& read) {
  const Extent extent = ExtentOf(shape);
  RawArray array{shape, {}, type.Name()};
  if (precision == Precision::kFloat || (type.FitsFloat() && precision != Precision::kDouble)) {
    array.values = read(float{}, extent.rows * extent.cols);
  } else {
    array.values = read(double{}, extent.rows * extent.cols);
  }
  return array;
}

/// Throws as ReadElementsAs does.
inline RawArray ReadElements(std::istream& is, const ElementType& type,
                             const std::vector<int64>& shape, Precision precision) {
  return ReadInPrecision(type, shape, precision, [&]<class Real>(Real, int64 count) {
    return ReadElementsAs<Real>(is, type, count);
  });
}

}  // namespace kaldi::internal
