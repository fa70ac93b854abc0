// An array in NumPy's .npy format, as an object that a stream or a table can hold.
#pragma once

#include <iostream>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// It has any number of axes, of which the last runs fastest, and at most 2^31 - 1 elements.
template <class Real>
class NumpyArray {
 public:
  NumpyArray() = default;
  NumpyArray(const MatrixBase<Real>& matrix);
  NumpyArray(const VectorBase<Real>& vector) : shape_{vector.Dim()}, values_(vector) {}

  /// Converts any real, integer or bool type, in either order. The format has no text form, so
  /// `binary` is ignored. A failure changes nothing.
  void Read(std::istream& is, bool binary);
  /// Throws unless `binary`.
  void Write(std::ostream& os, bool binary) const;

  int NumElements() const { return values_.Dim(); }
  const std::vector<int>& Shape() const { return shape_; }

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
  /// A view. Throws unless there are two axes.
  operator SubMatrix<Real>();

 private:
  std::vector<int> shape_;
  Vector<Real> values_;
};

}  // namespace kaldi
