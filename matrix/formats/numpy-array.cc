#include "matrix/numpy-array.h"

#include <algorithm>
#include <limits>

#include "matrix/formats/npy-codec.h"

namespace kaldi {
namespace {

int32 CountNumpyElements(const std::vector<int64>& shape) {
  constexpr int64 kMost = std::numeric_limits<int32>::max();
  int64 count = std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : 1;
  for (const int64 size : shape) {
    if (size > kMost || count * size > kMost) {
      CUMATRIX_THROW << "a NumpyArray, and each of its axes, has at most 2^31 - 1 elements";
    }
    count *= size;
  }
  return static_cast<int32>(count);
}

}  // namespace

template <class Real>
NumpyArray<Real>::NumpyArray(const MatrixBase<Real>& matrix)
    : shape_{matrix.NumRows(), matrix.NumCols()},
      values_(CountNumpyElements({matrix.NumRows(), matrix.NumCols()}), kUndefined) {
  values_.CopyRowsFromMat(matrix);
}

template <class Real>
void NumpyArray<Real>::Read(std::istream& is, bool /*binary*/) {
  const internal::ArrayHeader header = internal::ReadNpyHeader(is);
  const int32 count = CountNumpyElements(header.shape);
  internal::DenseValues<Real> read{1, count, internal::ReadNpyValues<Real>(is, header, count)};
  Adopt(&read, &values_);
  shape_.assign(header.shape.begin(), header.shape.end());
}

template <class Real>
void NumpyArray<Real>::Write(std::ostream& os, bool binary) const {
  if (!binary) CUMATRIX_THROW << "a NumpyArray has no text form";
  std::vector<int64> shape(shape_.begin(), shape_.end());
  if (shape.empty() && NumElements() == 0) shape = {0};  // To NumPy, no axes means one element.
  internal::WriteNpy(os, SpanOf(values_), {internal::ElementType::Of<Real>(), false, shape});
  if (!os) CUMATRIX_THROW << "cannot write a NumpyArray: the stream has failed";
}

template <class Real>
NumpyArray<Real>::operator SubMatrix<Real>() {
  if (shape_.size() != 2) {
    CUMATRIX_THROW << "a NumpyArray needs 2 axes to be a matrix, and this has " << shape_.size();
  }
  if (NumElements() == 0) return {Data(), 0, 0, 0};
  return {Data(), shape_[0], shape_[1], shape_[1]};
}

template class NumpyArray<float>;
template class NumpyArray<double>;

}  // namespace kaldi
