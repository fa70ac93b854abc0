// Expressions, and their operators.
#pragma once

#include <memory>

#include "cudamatrix/expr/view.h"

namespace kaldi {
namespace internal::fusion {
struct Node;
}

namespace expr {

/// An expression on matrices, vectors and numbers, which Evaluate carries out. It is immutable and
/// cheap to copy. Shapes broadcast as in NumPy, and shapes that do not broadcast throw at once.
///
/// An expression refers to its operands, and reads them only when it is evaluated. So it must not
/// outlive them, and it can be evaluated again after they change.
class Expr {
 public:
  /// A number, a View, a matrix, a vector, a CuArray or a `std::vector` converts to an Expr.
  Expr(double number = 0);
  Expr(const View& view);
  template <class Traits, class Real, class Self>
  Expr(const internal::DenseMembers<Traits, Real, Self>& object) : Expr(View(object)) {}
  template <class Element>
  Expr(const CuArrayBase<Element>& array) : Expr(View(array)) {}
  template <class Element>
  Expr(const std::vector<Element>& values) : Expr(View(values)) {}
  explicit Expr(std::shared_ptr<const internal::fusion::Node> node) : node_(std::move(node)) {}

  // A copy serves as a move, so that no Expr is ever empty.
  Expr(const Expr&) = default;
  Expr& operator=(const Expr&) = default;

  /// The shape of the result.
  const Shape& ItsShape() const;

  friend const std::shared_ptr<const internal::fusion::Node>& NodeOf(const Expr& x) {
    return x.node_;
  }

 private:
  std::shared_ptr<const internal::fusion::Node> node_;
};

/// # Operators

/// Arithmetic, element by element. See also Power, Mod and FloorDivide.
Expr operator-(const Expr& x);
Expr operator+(const Expr& x, const Expr& y);
Expr operator-(const Expr& x, const Expr& y);
Expr operator*(const Expr& x, const Expr& y);
Expr operator/(const Expr& x, const Expr& y);

/// Comparisons and logic, element by element, which give 1 or 0. The last three take any nonzero
/// value as true, and always evaluate both sides.
Expr operator<(const Expr& x, const Expr& y);
Expr operator<=(const Expr& x, const Expr& y);
Expr operator>(const Expr& x, const Expr& y);
Expr operator>=(const Expr& x, const Expr& y);
Expr operator==(const Expr& x, const Expr& y);
Expr operator!=(const Expr& x, const Expr& y);
Expr operator!(const Expr& x);
Expr operator&&(const Expr& x, const Expr& y);
Expr operator||(const Expr& x, const Expr& y);

/// # Shapes, slices and indexes

/// The transpose of a matrix. A vector or a number stays as it is.
Expr Transpose(const Expr& x);
/// A vector as a matrix of one column, or of one row, like NumPy's `v[:, None]` and `v[None, :]`.
Expr AsColumn(const Expr& vector);
Expr AsRow(const Expr& vector);

/// NumPy's `v[index]` and `v[begin:end:step]`. A negative position counts from the end, and a slice
/// stops at the vector's ends. Neither can pick from a random draw, or from a reduction along an
/// axis.
Expr Element(const Expr& vector, int64 index);
Expr Slice(const Expr& vector, int64 begin, int64 end = INT64_MAX, int64 step = 1);

/// The row or the column of each element, counting from 0. Like a random draw, they take whatever
/// shape is needed.
Expr RowIndex();
Expr ColumnIndex();
/// The vector 0, 1, ..., `length - 1`.
Expr Arange(int64 length);

}  // namespace expr
}  // namespace kaldi
