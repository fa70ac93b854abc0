#include "matrix/kaldi-matrix.h"

#include "matrix/owners-inl.h"

namespace kaldi::internal {

CUMATRIX_COMPILE_MEMBERS(HostTraits, float)
CUMATRIX_COMPILE_MEMBERS(HostTraits, double)

}  // namespace kaldi::internal

namespace kaldi {

template <class Real>
bool MatrixBase<Real>::IsSymmetric(Real cutoff) const {
  if (this->NumRows() != this->NumCols()) return false;
  double even = 0, odd = 0;
  for (MatrixIndexT r = 0; r < this->NumRows(); ++r) {
    for (MatrixIndexT c = 0; c <= r; ++c) {
      const double below = (*this)(r, c) / 2.0, above = (*this)(c, r) / 2.0;
      even += std::abs(below + above);
      odd += std::abs(below - above);
    }
  }
  return odd <= cutoff * even;
}

template <class Real>
bool MatrixBase<Real>::IsDiagonal(Real cutoff) const {
  double on = 0, off = 0;
  for (MatrixIndexT r = 0; r < this->NumRows(); ++r) {
    for (MatrixIndexT c = 0; c < this->NumCols(); ++c)
      (r == c ? on : off) += std::abs((*this)(r, c));
  }
  return off <= cutoff * on;
}

template <class Real>
void MatrixBase<Real>::TestUninitialized() const {
  [[maybe_unused]] volatile bool seen = false;
  for (MatrixIndexT r = 0; r < this->NumRows(); ++r) {
    for (MatrixIndexT c = 0; c < this->NumCols(); ++c) {
      if ((*this)(r, c) > 0) seen = true;
    }
  }
}

template <class Real>
MatrixIndexT VectorBase<Real>::RandCategorical() const {
  const double total = this->Sum();
  if (this->Min() < 0 || !(total > 0) || std::isinf(total)) {
    CUMATRIX_THROW << "RandCategorical: the weights must be at least 0, with a finite sum above 0; "
                      "their least is "
                   << this->Min() << " and their sum is " << total;
  }
  Vector<double> uniform(1, kUndefined);
  uniform.SetRandUniform();
  double left = uniform(0) * total;
  MatrixIndexT chosen = 0;
  for (MatrixIndexT i = 0; i < this->Dim() && left >= 0; ++i) {
    if ((*this)(i) > 0) chosen = i;
    left -= (*this)(i);
  }
  return chosen;
}

template class MatrixBase<float>;
template class MatrixBase<double>;
template class VectorBase<float>;
template class VectorBase<double>;

}  // namespace kaldi
