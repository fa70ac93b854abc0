// The members of Matrix, Vector, CuMatrix and CuVector: the classes that own their memory.
#pragma once

#include <iosfwd>
#include <type_traits>
#include <utility>

#include "matrix/matrix-members.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

template <class Real>
struct DenseValues;

/// What Matrix, Vector, CuMatrix and CuVector have in common.
template <class Traits, class Real, class Base>
class Owner : public Base {
 public:
  /// # Reading and swapping matrices and vectors
  ///
  /// If a member of these four classes fails, the object is left as it was. All four can be copied
  /// and moved. Assigning an object of the same size keeps the memory, so views of it stay valid.

  /// Reads Kaldi's format, in either precision, and takes the size that it finds. A compressed
  /// matrix is decoded. With `add`, an object that is not empty keeps its size, and what is read is
  /// added to it.
  void Read(std::istream& is, bool binary, bool add = false);

  /// Reads the text format.
  friend std::istream& operator>>(std::istream& is, Owner& object) {
    object.Read(is, false);
    return is;
  }

  // Sets `object` to what a reader has gathered, with no copy if it can.
  friend void Adopt(DenseValues<Real>* read, Owner* object) { object->Take(read); }

  /// Exchanges contents. This copies the elements if the precisions differ, or if one object is on
  /// the host and the other on a GPU.
  template <class OtherTraits, class OtherReal, class OtherBase>
  void Swap(Owner<OtherTraits, OtherReal, OtherBase>* other) {
    static_assert(kIsVector == Owner<OtherTraits, OtherReal, OtherBase>::kIsVector);
    if constexpr (std::is_same_v<Real, OtherReal>) {
      const auto is_on_cpu = [&] {
        return !this->IsOnGpu() && !other->IsOnGpu() &&
               &Traits::DeviceForNewObjects() == &OtherTraits::DeviceForNewObjects();
      };
      if (std::is_same_v<Traits, OtherTraits> || is_on_cpu()) {
        std::swap(this->span_, other->span_);
        std::swap(buffer_, other->buffer_);
        return;
      }
    }
    if constexpr (!std::is_same_v<Base, OtherBase>) {
      Owner mine = CopyOf(other->span_, kNoTrans);
      other->CopyOf(this->span_, kNoTrans).Swap(other);
      Swap(&mine);
    }
  }

 protected:
  Owner() noexcept : Base(kIsVector ? VectorSpan<Real>(nullptr, 0, nullptr) : Span<Real>{}) {}
  Owner(const Owner& other) : Owner(CopyOf(other.span_, kNoTrans)) {}
  Owner(Owner&& other) noexcept : Owner() { Swap(&other); }
  ~Owner() = default;

  Owner& operator=(const Owner& other) {
    if (this != &other) Assign(other.span_);
    return *this;
  }
  /// Kaldi has no moves, so its programs expect views to outlive any assignment of the same size.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
  Owner& operator=(Owner&& other) {
    if (this == &other) return *this;
    const bool keeps_memory = HasShapeOf(other.span_) && this->span_.device == other.span_.device;
    if (keeps_memory) this->CopyFrom("operator=", other.span_, kNoTrans);
    Owner taken(std::move(other));
    if (!keeps_memory) Swap(&taken);
    return *this;
  }

  void Reshape(int32 rows, int32 cols, MatrixResizeType contents,
               MatrixStrideType stride = kDefaultStride);

  template <class OtherReal>
  void Assign(const Span<OtherReal>& source, MatrixTransposeType trans = kNoTrans) {
    if (trans == kNoTrans && HasShapeOf(source)) {
      this->CopyFrom("operator=", source, kNoTrans);
    } else {
      CopyOf(source, trans).Swap(this);  // The source may be a view of this object.
    }
  }

 private:
  template <class, class, class>
  friend class Owner;
  static constexpr bool kIsVector =
      std::is_same_v<Base, typename Traits::template VectorBase<Real>>;

  void Take(DenseValues<Real>* read);

  bool HasShapeOf(const Layout& other) const {
    return other.rows == this->span_.rows && other.cols == this->span_.cols;
  }

  template <class OtherReal>
  static Owner CopyOf(const Span<OtherReal>& source, MatrixTransposeType trans) {
    const Extent shape = Layout(source, trans).Shape();
    Owner copy;
    copy.Reshape(static_cast<int32>(shape.rows), static_cast<int32>(shape.cols), kUndefined);
    copy.CopyFrom("copy", source, trans);
    return copy;
  }

  Buffer buffer_;
};

template <class Traits, class Real>
class MatrixOwner : public Owner<Traits, Real, typename Traits::template MatrixBase<Real>> {
 public:
  /// # Creating and resizing a matrix

  /// An empty matrix, or one of the given size. Both sides are positive, or both are 0.
  MatrixOwner() = default;
  MatrixOwner(MatrixIndexT rows, MatrixIndexT cols, MatrixResizeType contents = kSetZero,
              MatrixStrideType stride = kDefaultStride) {
    Resize(rows, cols, contents, stride);
  }
  /// Copies a matrix or its transpose, from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit MatrixOwner(const MatrixMembers<OtherTraits, OtherReal>& other,
                       MatrixTransposeType trans = kNoTrans) {
    this->Assign(SpanOf(other), trans);
  }

  /// Expands a symmetric or triangular matrix, from either precision and any device.
  template <class OtherReal>
  explicit MatrixOwner(const SpMatrix<OtherReal>& x)
      : MatrixOwner(x.NumRows(), x.NumRows(), kUndefined) {
    this->CopyFromSp(x);
  }
  template <class OtherReal>
  explicit MatrixOwner(const CuSpMatrix<OtherReal>& x)
      : MatrixOwner(x.NumRows(), x.NumRows(), kUndefined) {
    this->CopyFromSp(x);
  }
  template <class OtherReal>
  explicit MatrixOwner(const TpMatrix<OtherReal>& x, MatrixTransposeType trans = kNoTrans)
      : MatrixOwner(x.NumRows(), x.NumRows(), kUndefined) {
    this->CopyFromTp(x, trans);
  }
  template <class OtherReal>
  explicit MatrixOwner(const CuTpMatrix<OtherReal>& x, MatrixTransposeType trans = kNoTrans)
      : MatrixOwner(x.NumRows(), x.NumRows(), kUndefined) {
    this->CopyFromTp(x, trans);
  }
  /// Decodes a compressed matrix.
  template <class Compressed,
            std::enable_if_t<std::is_same_v<Compressed, CompressedMatrix>, int> = 0>
  explicit MatrixOwner(const Compressed& x) : MatrixOwner(x.NumRows(), x.NumCols(), kUndefined) {
    this->CopyFromMat(x);
  }

  /// Copies a matrix of either precision from any device, and takes its size.
  template <class OtherTraits, class OtherReal>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): programs know the derived class.
  auto& operator=(const MatrixMembers<OtherTraits, OtherReal>& other) {
    this->Assign(SpanOf(other));
    return static_cast<typename Traits::template Matrix<Real>&>(*this);
  }

  /// Changes the size. `kCopyData` keeps the elements that still fit, and zeroes the rest.
  void Resize(MatrixIndexT rows, MatrixIndexT cols, MatrixResizeType contents = kSetZero,
              MatrixStrideType stride = kDefaultStride) {
    CheckMatrixSize("Resize", rows, cols);
    this->Reshape(rows, cols, contents, stride);
  }

  /// Transposes a matrix of any shape. A square one is done in place, and any other through a copy.
  void Transpose() {
    if (this->NumRows() == this->NumCols()) return MatrixArithmetic<Traits, Real>::Transpose();
    this->Assign(this->span_, kTrans);
  }

  /// Removes row `r`, and moves the later rows up.
  void RemoveRow(MatrixIndexT r) {
    CheckIndex("rows", r, this->NumRows());
    const MatrixIndexT kept = this->NumRows() - 1;
    MatrixOwner rest(kept, kept == 0 ? 0 : this->NumCols(), kUndefined);
    rest.RowRange(0, r).CopyFromMat(this->RowRange(0, r));
    rest.RowRange(r, kept - r).CopyFromMat(this->RowRange(r + 1, kept - r));
    this->Swap(&rest);
  }
};

template <class Traits, class Real>
class VectorOwner : public Owner<Traits, Real, typename Traits::template VectorBase<Real>> {
 public:
  /// # Creating and resizing a vector

  /// An empty vector, or one of the given length.
  VectorOwner() = default;
  explicit VectorOwner(MatrixIndexT length, MatrixResizeType contents = kSetZero) {
    Resize(length, contents);
  }
  /// Copies a vector, from either precision and any device.
  VectorOwner(const typename Traits::template VectorBase<Real>& other) {
    this->Assign(SpanOf(other));
  }
  template <class OtherTraits, class OtherReal>
  explicit VectorOwner(const VectorMembers<OtherTraits, OtherReal>& other) {
    this->Assign(SpanOf(other));
  }

  /// Copies a vector of either precision from any device, and takes its length.
  template <class OtherTraits, class OtherReal>
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): programs know the derived class.
  auto& operator=(const VectorMembers<OtherTraits, OtherReal>& other) {
    this->Assign(SpanOf(other));
    return static_cast<typename Traits::template Vector<Real>&>(*this);
  }

  /// Changes the length. `kCopyData` keeps the elements that still fit, and zeroes the rest.
  void Resize(MatrixIndexT length, MatrixResizeType contents = kSetZero) {
    CheckLength("Resize", length);
    this->Reshape(1, length, contents);
  }

  /// Removes element `i`, and moves the later elements down.
  void RemoveElement(MatrixIndexT i) {
    CheckIndex("elements", i, this->Dim());
    VectorOwner rest(this->Dim() - 1, kUndefined);
    rest.Range(0, i).CopyFromVec(this->Range(0, i));
    rest.Range(i, rest.Dim() - i).CopyFromVec(this->Range(i + 1, rest.Dim() - i));
    this->Swap(&rest);
  }
};

}  // namespace kaldi::internal
