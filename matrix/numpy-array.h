// An array in NumPy's .npy format, as an object that a stream or a table can hold.
#pragma once

#include <iostream>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// An array in NumPy's `.npy` format, as an object that a stream or a table can hold. It has any
/// number of axes, of which the last varies fastest, and at most 2^31 - 1 elements.
///
/// Its tables have the usual names, such as `BaseFloatNumpyArrayWriter` and
/// `SequentialDoubleNumpyArrayReader`. To read or write a `.npy` file by name, use a matrix, or
/// [ReadArray and WriteArray](docs/api/files.md).
template <class Real>
class NumpyArray {
 public:
  NumpyArray() = default;
  NumpyArray(const MatrixBase<Real>& matrix);
  NumpyArray(const VectorBase<Real>& vector) : shape_{vector.Dim()}, values_(vector) {}

  /// Reads any real, integer or bool type, in C or Fortran order. The format has no text form, so
  /// `binary` is ignored. A failure changes nothing.
  void Read(std::istream& is, bool binary);
  /// Writes the `.npy` format. It throws unless `binary` is true.
  void Write(std::ostream& os, bool binary) const;

  /// The number of elements.
  int NumElements() const { return values_.Dim(); }
  /// The length of each axis.
  const std::vector<int>& Shape() const { return shape_; }

  /// The elements as one flat sequence, in host memory.
  Real* Data() { return values_.Data(); }
  const Real* Data() const { return values_.Data(); }
  Real* begin() { return Data(); }
  const Real* begin() const { return Data(); }
  Real* end() { return Data() + NumElements(); }
  const Real* end() const { return Data() + NumElements(); }
  Real& operator[](int i) { return values_(i); }
  Real operator[](int i) const { return values_(i); }

  /// A view of all the elements.
  operator SubVector<Real>() { return values_.Range(0, NumElements()); }
  /// A view as a matrix. It throws unless there are two axes.
  operator SubMatrix<Real>();

 private:
  std::vector<int> shape_;
  Vector<Real> values_;
};

}  // namespace kaldi
