#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "base/kaldi-error.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {
namespace internal {

template <class Scalar, class Dense>
using ConstLike = std::conditional_t<std::is_const_v<Scalar>, const Dense, Dense>;

template <class Scalar>
using EigenMatrixMap =
    Eigen::Map<ConstLike<Scalar, Eigen::Matrix<std::remove_const_t<Scalar>, Eigen::Dynamic,
                                               Eigen::Dynamic, Eigen::RowMajor>>,
               Eigen::Unaligned, Eigen::OuterStride<>>;

template <class Scalar>
using EigenVectorMap =
    Eigen::Map<ConstLike<Scalar, Eigen::Matrix<std::remove_const_t<Scalar>, Eigen::Dynamic, 1>>>;

template <class Object, class = void>
inline constexpr bool kHasRows = false;
template <class Object>
inline constexpr bool kHasRows<Object, std::void_t<decltype(std::declval<Object>().NumRows())>> =
    true;

}  // namespace internal

/// # Eigen
///
/// Include `matrix/eigen.h`, which needs Eigen on your include path. None of these copies anything.
///
/// ```cpp
/// #include "matrix/eigen.h"
///
/// Matrix<float> matrix(2, 3);
/// matrix.SetRandn();
/// Eigen::Matrix<float, 2, 3, Eigen::RowMajor> eigen_row_major;
/// AsEigen(matrix).rowwise().normalize();    // An Eigen::Map of anything in host memory.
/// AsSubMatrix(eigen_row_major).SetRandn();  // And the other way. There is also AsSubVector.
/// ```

/// An `Eigen::Map` of a matrix, a vector or a view, which is read-only if that is const. It throws
/// for an object on a GPU; map a HostMirror instead.
template <class Object>
auto AsEigen(Object&& object) {
  using Scalar = std::remove_pointer_t<decltype(object.Data())>;
  if (object.IsOnGpu()) {
    CUMATRIX_THROW << "AsEigen: Eigen cannot read GPU memory; map a HostMirror or a host copy";
  }
  if constexpr (internal::kHasRows<Object>) {
    return internal::EigenMatrixMap<Scalar>(object.Data(), object.NumRows(), object.NumCols(),
                                            Eigen::OuterStride<>(object.Stride()));
  } else {
    return internal::EigenVectorMap<Scalar>(object.Data(), object.Dim());
  }
}

/// A SubMatrix over a row-major Eigen matrix or block. For a column-major one, pass its
/// `transpose()`.
template <class Dense>
auto AsSubMatrix(const Dense& dense) {
  static_assert(Dense::IsRowMajor && Dense::InnerStrideAtCompileTime == 1,
                "rows must be contiguous: use Eigen::RowMajor, or pass the transpose()");
  for (const Eigen::Index size : {dense.rows(), dense.cols(), dense.outerStride()}) {
    internal::CheckLength("AsSubMatrix", size);
  }
  return SubMatrix<typename Dense::Scalar>(dense.data(), static_cast<MatrixIndexT>(dense.rows()),
                                           static_cast<MatrixIndexT>(dense.cols()),
                                           static_cast<MatrixIndexT>(dense.outerStride()));
}

/// A SubVector over a contiguous Eigen vector.
template <class Dense>
auto AsSubVector(const Dense& dense) {
  static_assert(Dense::IsVectorAtCompileTime && Dense::InnerStrideAtCompileTime == 1,
                "the vector must be contiguous");
  internal::CheckLength("AsSubVector", dense.size());
  return SubVector<typename Dense::Scalar>(dense.data(), static_cast<MatrixIndexT>(dense.size()));
}

}  // namespace kaldi
