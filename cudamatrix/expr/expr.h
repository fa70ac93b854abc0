// An expression: a tree of work on matrices, vectors and numbers, which Evaluate() carries out.
// Shapes broadcast as NumPy's do, and every operator works element by element.
#pragma once

#include <memory>

#include "cudamatrix/expr/view.h"

namespace kaldi {
namespace internal::fusion {
struct Node;
}

namespace expr {

/// It is cheap to copy, and never changes. It refers to its matrices, and reads them only when it
/// is evaluated.
class Expr {
 public:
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

  const Shape& ItsShape() const;

  friend const std::shared_ptr<const internal::fusion::Node>& NodeOf(const Expr& x) {
    return x.node_;
  }

 private:
  std::shared_ptr<const internal::fusion::Node> node_;
};

Expr operator-(const Expr& x);
Expr operator+(const Expr& x, const Expr& y);
Expr operator-(const Expr& x, const Expr& y);
Expr operator*(const Expr& x, const Expr& y);
Expr operator/(const Expr& x, const Expr& y);

// These give 1 or 0. The last three take any value but 0 as true, and always use both sides.
Expr operator<(const Expr& x, const Expr& y);
Expr operator<=(const Expr& x, const Expr& y);
Expr operator>(const Expr& x, const Expr& y);
Expr operator>=(const Expr& x, const Expr& y);
Expr operator==(const Expr& x, const Expr& y);
Expr operator!=(const Expr& x, const Expr& y);
Expr operator!(const Expr& x);
Expr operator&&(const Expr& x, const Expr& y);
Expr operator||(const Expr& x, const Expr& y);

/// A vector or a number stays as it is.
Expr Transpose(const Expr& x);
/// A vector as a matrix of one column, or of one row: NumPy's v[:, None] and v[None, :].
Expr AsColumn(const Expr& vector);
Expr AsRow(const Expr& vector);

/// NumPy's v[index] and v[begin:end:step], where a negative place counts from the end. A slice
/// stops at the vector's ends. Neither can pick from a draw, or from totals along an axis.
Expr Element(const Expr& vector, int64 index);
Expr Slice(const Expr& vector, int64 begin, int64 end = INT64_MAX, int64 step = 1);

/// The row and the column of each element, from 0. Like a draw, they take the shape that is needed.
Expr RowIndex();
Expr ColumnIndex();
/// The vector 0, 1, ..., length - 1.
Expr Arange(int64 length);

}  // namespace expr
}  // namespace kaldi
