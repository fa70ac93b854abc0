// Enumerations and forward declarations.
#pragma once

#include <type_traits>
#include <vector>

#include "base/kaldi-types.h"
#include "kernels/packed-span.h"

namespace kaldi {

/// # Index types and enumerations

/// The types of sizes and indexes.
using MatrixIndexT = int32;
using SignedMatrixIndexT = int32;
using UnsignedMatrixIndexT = uint32;

/// Whether an operand stands for itself or for its transpose. The values are those of CBLAS.
enum MatrixTransposeType { kNoTrans = 111, kTrans = 112 };
/// What a new or resized object holds: zeros, unspecified values, or the old elements that still
/// fit.
enum MatrixResizeType { kSetZero, kUndefined, kCopyData };
/// Only `kStrideEqualNumCols` promises rows without padding. In practice they are padded only in
/// CuDevice's debug stride mode.
enum MatrixStrideType { kDefaultStride, kStrideEqualNumCols };

template <class Real>
class MatrixBase;
template <class Real>
class Matrix;
template <class Real>
class SubMatrix;
template <class Real>
class VectorBase;
template <class Real>
class Vector;
template <class Real>
class SubVector;
template <class Real>
class PackedMatrix;
template <class Real>
class SpMatrix;
template <class Real>
class TpMatrix;
template <class Real>
class SparseVector;
template <class Real>
class SparseMatrix;
template <class Real>
class CuMatrixBase;
template <class Real>
class CuMatrix;
template <class Real>
class CuSubMatrix;
template <class Real>
class CuVectorBase;
template <class Real>
class CuVector;
template <class Real>
class CuSubVector;
template <class Real>
class CuPackedMatrix;
template <class Real>
class CuSpMatrix;
template <class Real>
class CuTpMatrix;
template <class Real>
class CuSparseMatrix;
class CompressedMatrix;
#if defined(KALDI_DOUBLEPRECISION) && KALDI_DOUBLEPRECISION != 0
// The library's holds floats. With this tag, using it fails to link instead of misreading them.
class [[gnu::abi_tag("of_doubles")]] GeneralMatrix;
#else
class GeneralMatrix;
#endif

/// The other precision: `OtherReal<float>::Real` is double, and the reverse.
template <class T>
struct OtherReal {
  /// The type itself.
  using Real = std::conditional_t<std::is_same_v<T, float>, double, float>;
};

namespace internal {

/// Lets a scalar argument have any type that converts to T.
template <class T>
using NotDeduced = typename std::enable_if<true, T>::type;

template <class Traits, class Real>
class MatrixMembers;
template <class Traits, class Real>
class VectorMembers;

/// The members of matrices and vectors are written once, and take this or CuTraits.
struct HostTraits {
  template <class Real>
  using MatrixBase = kaldi::MatrixBase<Real>;
  template <class Real>
  using SubMatrix = kaldi::SubMatrix<Real>;
  template <class Real>
  using VectorBase = kaldi::VectorBase<Real>;
  template <class Real>
  using SubVector = kaldi::SubVector<Real>;
  template <class Real>
  using Matrix = kaldi::Matrix<Real>;
  template <class Real>
  using Vector = kaldi::Vector<Real>;
  template <class Real>
  using PackedMatrix = kaldi::PackedMatrix<Real>;
  template <class Real>
  using SpMatrix = kaldi::SpMatrix<Real>;
  template <class Real>
  using TpMatrix = kaldi::TpMatrix<Real>;
  template <class Real>
  using SparseMatrix = kaldi::SparseMatrix<Real>;

  template <class Real>
  using Element = Real&;
  template <class Real>
  static Real& ElementAt(Real* address, const Device* /*device*/) {
    return *address;
  }

  /// How a member takes indexes or pointers, when it knows how many to expect.
  template <class T>
  using List = const T*;
  template <class T>
  static Span<T> SpanOfList(const T* list, int32 count) {
    return {
        const_cast<T*>(list), 1, count, count, count == 0 ? nullptr : &DeviceForNewObjects(), true};
  }

  /// How a member returns them.
  template <class T>
  using OwnedList = std::vector<T>;
  template <class T>
  static Span<T> Resized(std::vector<T>* list, int32 count) {
    list->resize(count);
    return SpanOfList(list->data(), count);
  }

  static int32 RowPadding() { return 0; }
  static const Device& DeviceForNewObjects();
  static const Device& DeviceHolding(const void* /*pointer*/) { return DeviceForNewObjects(); }
};

/// The matrix or vector that has `members`, one of the classes that its members are grouped in.
template <template <class, class> class Group, class Traits, class Real>
auto& AsMatrixBase(const Group<Traits, Real>* members) {
  using Whole = typename Traits::template MatrixBase<Real>;
  return const_cast<Whole&>(static_cast<const Whole&>(*members));
}
template <template <class, class> class Group, class Traits, class Real>
auto& AsVectorBase(const Group<Traits, Real>* members) {
  using Whole = typename Traits::template VectorBase<Real>;
  return const_cast<Whole&>(static_cast<const Whole&>(*members));
}

}  // namespace internal
}  // namespace kaldi
