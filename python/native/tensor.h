#pragma once

#include <memory>
#include <optional>

#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/expr/expr.h"
#include "python/native/calls.h"
#include "python/native/dlpack.h"

namespace kaldi::python {

/// The elements of another library's array, borrowed by DLPack. The last copy must be
/// destroyed with the GIL.
class Tensor {
 public:
  /// A run of elements, or several axes that can be taken as one.
  struct Axis {
    int64 length = 1, stride = 0;
  };

  /// An array on a GPU is made ready for `stream`. With none, its type must offer DLPack's exchange
  /// functions, which name the caller's stream.
  Tensor(nb::handle array, std::optional<std::uintptr_t> stream);

  const Place& ItsPlace() const { return place_; }
  expr::Type ItsType() const { return type_; }
  bool HoldsReals() const { return type_ >= expr::Type::kFloat16; }
  int32 Rank() const { return rank_; }
  int64 Size() const;
  bool IsReadOnly() const { return is_read_only_; }
  /// For NumPy's, which DLPack can only pass as integers.
  void TreatAsBFloat16() { type_ = expr::Type::kBFloat16; }

  /// The same elements as a matrix whose columns are the last `axes`, if the strides allow.
  std::optional<Tensor> Folded(int32 axes) const;
  /// Of the folds that can be targets, the one with the longest rows.
  std::optional<Tensor> Flattest() const;

  int64 Length(int32 axis) const { return lengths_[axis]; }
  /// In elements.
  int64 Stride(int32 axis) const;
  /// The matrix of these sides that starts `offset` elements on.
  Tensor Part(int64 offset, Axis down, Axis across) const;
  /// Whether the stretches of memory that the two span have anything in common.
  bool Meets(const Tensor& other) const;

  // These are for a fold, or for two axes at most.
  /// Whether each row has adjacent elements, and no two rows share any. A vector may be a column.
  bool IsTarget() const;
  /// Whether its rows or its columns have adjacent elements, and follow each other upwards.
  bool IsOperand() const;
  /// Two that agree in this are the same operand, and the same target.
  std::array<int64, 8> Identity() const;
  // And these also need a Run in its place.
  expr::View AsTarget() const;
  expr::Expr AsOperand() const;
  /// It throws unless it is a target of Reals.
  template <class Real>
  internal::Span<Real> AsSpan() const;

 private:
  struct Grid {
    Axis down, across;
    bool IsView() const { return down.stride >= 0 && (across.length <= 1 || across.stride == 1); }
    bool IsTarget() const { return IsView() && (down.length <= 1 || down.stride >= across.length); }
    Grid Turned() const { return {across, down}; }
  };

  void Describe(const dlpack::Elements& elements);
  bool IsAligned() const;
  std::pair<const char*, const char*> Stretch() const;
  std::optional<Axis> Merged(int32 begin, int32 end) const;
  std::optional<Grid> GridOf(int32 axes) const;
  const Grid& OwnGrid() const;
  bool IsVector() const { return !is_fold_ && rank_ == 1; }
  expr::View ViewOf(const Grid& grid, int32 rank) const;

  std::shared_ptr<void> loan_;
  char* data_ = nullptr;
  int32 rank_ = 0;
  const int64 *lengths_ = nullptr, *strides_ = nullptr;  ///< With no strides it is in C's order.
  std::optional<Grid> grid_;  ///< A fold has one, and so has an array of up to two axes.
  bool is_fold_ = false;
  expr::Type type_{};
  Place place_ = kHost;
  bool is_read_only_ = false;
};

const char* NameOf(expr::Type type);

/// Borrows the arrays of one library for a short call. An array that it declines takes the long way
/// through Python, which also says what is wrong with it.
class Lender {
 public:
  /// Each makes a Tensor of an array. NumPy's seldom need them.
  Lender(nb::callable to_read, nb::callable to_write, bool is_numpy)
      : to_read_(std::move(to_read)), to_write_(std::move(to_write)), is_numpy_(is_numpy) {}

  std::optional<Tensor> TryToRead(nb::handle array) const { return Try(to_read_, array); }
  std::optional<Tensor> TryToWrite(nb::handle array) const;

 private:
  std::optional<Tensor> Try(nb::handle lend, nb::handle array) const;

  nb::callable to_read_, to_write_;
  bool is_numpy_;
};

/// Calls use(Real{}) for a tensor of floats or doubles.
template <class Use>
auto WithRealOf(const Tensor& tensor, const Use& use) {
  return tensor.ItsType() == expr::Type::kFloat ? use(float{}) : use(double{});
}

/// A NumPy array of the elements that `owner` holds, which it takes over.
template <class T, class Owner>
nb::object ToNumPy(Owner owner, const std::vector<size_t>& shape, T* (*elements)(Owner&)) {
  auto held = std::make_unique<Owner>(std::move(owner));
  const nb::capsule capsule(held.get(), [](void* p) noexcept { delete static_cast<Owner*>(p); });
  T* const data = elements(*held.release());
  return nb::ndarray<nb::numpy, T>(data, shape.size(), shape.data(), capsule).cast();
}

template <class T>
nb::object ToNumPy(std::vector<T> values) {
  const size_t length = values.size();
  return ToNumPy(
      std::move(values), {length}, +[](std::vector<T>& held) { return held.data(); });
}

/// By default it has the matrix's own shape.
template <class Real>
nb::object ToNumPy(Matrix<Real> matrix, std::optional<std::vector<size_t>> shape = {}) {
  KALDI_ASSERT(matrix.Stride() == matrix.NumCols());
  if (!shape)
    shape = {static_cast<size_t>(matrix.NumRows()), static_cast<size_t>(matrix.NumCols())};
  return ToNumPy(
      std::move(matrix), *shape, +[](Matrix<Real>& held) { return held.Data(); });
}

}  // namespace kaldi::python
